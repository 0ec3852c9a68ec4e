package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import chord.proto.HostPort;
import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;

/** A plain connection to a memcached port. */
public final class Talk implements AutoCloseable {
  private static final String LAST = "EN Olast\r\n";

  private final Socket socket;
  private final InputStream in;

  public Talk(HostPort address) throws IOException {
    socket = new Socket(address.host(), address.port());
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    in = new BufferedInputStream(socket.getInputStream());
  }

  /** Sends the commands all at once, and returns all their replies. */
  public String ask(String commands) throws IOException {
    socket.getOutputStream().write((commands + "mg never-set Olast\r\n").getBytes(ISO_8859_1));
    StringBuilder replies = new StringBuilder();
    while (replies.indexOf(LAST, replies.length() - LAST.length()) < 0) {
      int next = in.read();
      if (next < 0) {
        throw new EOFException("closed after " + replies);
      }
      replies.append((char) next);
    }
    return replies.substring(0, replies.length() - LAST.length());
  }

  /** The same in the binary protocol. */
  List<Frames.Response> askInBinary(String frames) throws IOException {
    socket.getOutputStream().write((frames + Frames.bare(Frames.NOOP)).getBytes(ISO_8859_1));
    List<Frames.Response> responses = new ArrayList<>();
    Frames.Response next = Frames.read(in);
    while (next.opcode() != Frames.NOOP) {
      responses.add(next);
      next = Frames.read(in);
    }
    return responses;
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
