package chord.proto;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a node listens. A name is kept as a name, to be resolved at each connection.
 *
 * @param host a name or an IP address, without brackets
 * @param port 0 asks a listener to pick a free one
 */
public record HostPort(String host, int port) {
  public static final int DEFAULT_PORT = 4170;

  private static final Pattern FORM =
      Pattern.compile("(?:(?<name>[\\w.-]+)|\\[(?<v6>[^\\]]+)])(?::(?<port>\\d{1,5}))?");

  public HostPort {
    if (port < 0 || port > 65_535) {
      throw new IllegalArgumentException("port " + port + " is not between 0 and 65535");
    }
  }

  /**
   * Reads {@code host:port}, {@code [v6]:port}, or a bare host, which gets the default port.
   *
   * @throws IllegalArgumentException with a message fit for the user
   */
  public static HostPort parse(String text) {
    return parse(text, DEFAULT_PORT);
  }

  /** The same for another protocol, with its own default port. */
  public static HostPort parse(String text, int defaultPort) {
    String address = text.strip();
    if (isIpv6(address)) {
      return new HostPort(address, defaultPort);
    }
    Matcher form = FORM.matcher(address);
    if (form.matches()) {
      String name = form.group("name");
      String port = form.group("port");
      // A lone number is a port without its host, which a resolver would take for an IPv4 address.
      if (name == null ? isIpv6(form.group("v6")) : !name.matches("\\d+")) {
        return new HostPort(
            name == null ? form.group("v6") : name,
            port == null ? defaultPort : Integer.parseInt(port));
      }
    }
    throw new IllegalArgumentException(
        "'" + text + "' is not an address; write host:port, [v6]:port or a bare host");
  }

  private static boolean isIpv6(String host) {
    try {
      return new URI("//[" + host + "]").getHost() != null;
    } catch (URISyntaxException e) {
      return false;
    }
  }

  @Override
  public String toString() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }
}
