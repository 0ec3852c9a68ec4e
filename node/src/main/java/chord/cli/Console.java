package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.protobuf.ByteString;
import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A command's streams and environment. Text is UTF-8 in every locale, and, unlike with {@code
 * System.out}, a write that fails is an error.
 */
record Console(
    InputStream in,
    OutputStream out,
    PrintStream err,
    boolean outIsTerminal,
    boolean errIsTerminal,
    Map<String, String> environment) {
  private static final Pattern CONTROL = Pattern.compile("\\p{Cc}");

  /** The process's own. The launcher says which streams are terminals. */
  static Console system() {
    return new Console(
        System.in,
        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out), 1 << 16),
        new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
        Boolean.getBoolean("chord.stdout.terminal"),
        Boolean.getBoolean("chord.stderr.terminal"),
        System.getenv());
  }

  /** Opens a file, or standard input for none or for "-". */
  InputStream open(@Nullable Path file) throws IOException {
    return file == null || file.toString().equals("-") ? in : new FileInputStream(file.toFile());
  }

  /** Writes exact bytes to standard output, and flushes. */
  void write(ByteString bytes) {
    try {
      bytes.writeTo(out);
      out.flush();
    } catch (IOException e) {
      throw CommandException.cannot("write the output", e);
    }
  }

  /** Writes one line to standard output, and flushes. */
  void println(String line) {
    write(ByteString.copyFromUtf8(printable(line) + "\n"));
  }

  void printJson(JsonNode json) {
    write(Json.line(json));
  }

  /** Writes one line to standard error. */
  void warn(String line) {
    err.println(printable(line));
  }

  /** Text from a user or a peer can neither add lines nor drive the terminal. */
  private static String printable(String line) {
    return CONTROL.matcher(line).replaceAll(" ");
  }
}
