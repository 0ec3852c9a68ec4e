package chord.adapter.wire;

import io.netty.util.NetUtil;
import java.net.InetSocketAddress;
import java.util.Locale;

/**
 * Guards an HTTP port against DNS rebinding, by which a web site points its own name at 127.0.0.1
 * to reach what only this machine should.
 */
public final class HostHeader {
  public static final String REFUSAL =
      "this port is on loopback; call it localhost or by its IP address";

  private HostHeader() {}

  /** On loopback, the Host must be one that no stranger's DNS controls. */
  public static boolean isAllowed(String header, InetSocketAddress socket) {
    int colon = header.lastIndexOf(':');
    String host = colon > header.lastIndexOf(']') ? header.substring(0, colon) : header;
    return !socket.getAddress().isLoopbackAddress()
        || host.isEmpty()
        || host.equalsIgnoreCase(socket.getHostString())
        || host.equalsIgnoreCase("localhost")
        || host.toLowerCase(Locale.ROOT).endsWith(".localhost")
        || NetUtil.isValidIpV4Address(host)
        || NetUtil.isValidIpV6Address(host);
  }
}
