package chord.cli.lock;

import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds programs as a shell does. */
final class Programs {
  private static final String USUAL_PATH = "/usr/bin:/bin";

  private Programs() {}

  /** The files that a command's name may stand for, in order, whether or not they can be run. */
  static List<File> named(String name) {
    return named(name, Objects.requireNonNullElse(System.getenv("PATH"), USUAL_PATH));
  }

  static boolean canRun(File file) {
    return file.isFile() && file.canExecute();
  }

  static String bash() throws IOException {
    return tool("bash").orElseThrow(() -> new IOException("cannot find bash"));
  }

  /** What to put before a command to give it a session of its own; nothing if there is no way. */
  static List<String> newSession() {
    return tool("setsid").map(setsid -> List.of(setsid, "--")).orElse(List.of());
  }

  /** Whether this process has a controlling terminal, which a new session would not. */
  static boolean hasTerminal() {
    try {
      new FileInputStream("/dev/tty").close();
      return true;
    } catch (IOException none) {
      return false;
    }
  }

  private static Optional<String> tool(String name) {
    return Stream.concat(named(name, USUAL_PATH).stream(), named(name).stream())
        .filter(Programs::canRun)
        .map(File::getPath)
        .findFirst();
  }

  private static List<File> named(String name, String path) {
    Stream<File> places =
        name.contains("/")
            ? Stream.of(new File(name))
            : Stream.of(path.split(":", -1)).map(dir -> new File(dir.isEmpty() ? "." : dir, name));
    return places.filter(file -> !name.isEmpty() && file.exists()).toList();
  }
}
