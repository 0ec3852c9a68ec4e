package chord.adapter.loop;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * Divides the process's file descriptors, so that connections can never take those that the store
 * and the peers need. What the store and the JVM leave is cut into eighths: three for clients, two
 * for memcached and DynamoDB, one for HTTP, and two for peers and spare connections.
 *
 * @param limit the most descriptors that the process may have open
 */
public record Descriptors(long limit, long heapBytes) {
  /** The JVM's own, the event loops', and the store's logs, journal and files in the making. */
  private static final int FIXED = 64;

  /** Several times the heap that an idle connection takes. */
  private static final int HEAP_PER_CONNECTION = 64 << 10;

  /** The limits of this process. */
  public static Descriptors ofProcess() {
    long limit =
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : -1;
    return new Descriptors(limit < 0 ? Integer.MAX_VALUE : limit, Runtime.getRuntime().maxMemory());
  }

  /** The table files that the store may keep open. */
  public int store() {
    return (int) Math.min(512, limit / 4);
  }

  /** Clients' connections to the node's main port. */
  public int clients() {
    return eighths(3, heapBytes / HEAP_PER_CONNECTION);
  }

  /** Connections to that port beyond the limit, which may turn out to be peers or health checks. */
  public int spare() {
    return eighths(1, 256) / 2 + 1;
  }

  /** Connections to the memcached or the DynamoDB port, of a node that has this many of them. */
  public int otherProtocol(int ports) {
    return eighths(2 / ports, 4096);
  }

  public int http() {
    return eighths(1, 128);
  }

  private int eighths(int count, long most) {
    return (int) Math.min(most, count * Math.max(2, (limit - store() - FIXED) / 8));
  }
}
