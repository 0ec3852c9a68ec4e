package chord.ycsb;

import chord.client.ChordClient;
import chord.client.Outcome;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * The class to give YCSB's {@code -db}. YCSB makes one for each thread, and they share a client.
 */
public final class ChordBinding extends RecordDb {
  /** The property with any nodes of the ring, separated by commas. */
  static final String PEERS = "chord.peers";

  /** The property with the directory of a client's TLS files. */
  static final String TLS = "chord.tls";

  static final String DEFAULT_PEER = "127.0.0.1:4170";

  private static final Status UNKNOWN = new Status("UNKNOWN", "The write may have happened.");
  private static final AtomicBoolean failureShown = new AtomicBoolean();

  private static @Nullable ChordRecords shared;
  private static int users;

  private @Nullable ChordRecords records;

  @Override
  public void init() throws DBException {
    try {
      records = share(getProperties());
    } catch (IllegalArgumentException e) {
      throw new DBException(e);
    }
  }

  @Override
  public void cleanup() {
    if (records != null) {
      records = null;
      release();
    }
  }

  static ChordClient connect(Properties properties) {
    String[] peers = properties.getProperty(PEERS, DEFAULT_PEER).strip().split("\\s*,\\s*", -1);
    String tls = properties.getProperty(TLS);
    return tls == null ? ChordClient.connect(peers) : ChordClient.connect(Path.of(tls), peers);
  }

  @Override
  protected RecordStore store() {
    return Objects.requireNonNull(records, "init has not been called");
  }

  /** YCSB counts operations by status, and has no place for a reason. */
  @Override
  protected Status failed(RuntimeException failure) {
    if (!failureShown.getAndSet(true)) {
      System.err.println("The first operation that failed: " + failure);
    }
    if (!(failure instanceof Outcome.FailedException call)) {
      return Status.ERROR;
    } else if (call.failure() instanceof Outcome.Unknown) {
      return UNKNOWN;
    } else if (call.failure() instanceof Outcome.Unavailable) {
      return Status.SERVICE_UNAVAILABLE;
    }
    return call.failure().isDenied() ? Status.FORBIDDEN : Status.BAD_REQUEST;
  }

  private static synchronized ChordRecords share(Properties properties) {
    if (shared == null) {
      shared = new ChordRecords(connect(properties));
    }
    users++;
    return shared;
  }

  private static synchronized void release() {
    if (--users == 0 && shared != null) {
      shared.close();
      shared = null;
    }
  }
}
