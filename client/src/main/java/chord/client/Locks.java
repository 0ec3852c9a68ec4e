package chord.client;

import chord.proto.Limits;
import chord.proto.v1.Entry;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * A ring's locks and elections. Safe to share between threads.
 *
 * <pre>{@code
 * try (Lease lease = chord.locks().acquire("report", Duration.ofSeconds(10)).orThrow()) {
 *   chord.transact(lease.guard().put("report", build())).orThrow();
 * }
 * }</pre>
 *
 * <p>Waiters get a lock in the order in which they came. A lock belongs to its {@link Lease}, not
 * to a thread or a client, and is not reentrant.
 */
public final class Locks {
  /** All the keys of locks start with this. */
  public static final String KEY_PREFIX = LockName.PREFIX;

  private static final ByteString PREFIX_BYTES = ByteString.copyFromUtf8(KEY_PREFIX);
  private static final Pattern KEY =
      Pattern.compile(Pattern.quote(KEY_PREFIX) + "(holder|tickets|\\d+)/.+", Pattern.DOTALL);
  private static final Duration MIN_TTL = Duration.ofMillis(100);
  private static final int MAX_LABEL_BYTES = 1024;

  private final AsyncChordClient client;
  private final ClientLoop loop;
  private final String label;

  Locks(AsyncChordClient client, ClientLoop loop, String label) {
    this.client = client;
    this.loop = loop;
    this.label = label;
  }

  /** The same locks, taken under a label of up to 1,024 bytes that others can read. */
  public Locks labelled(String label) {
    return new Locks(client, loop, label);
  }

  /**
   * Waits for a lock for as long as it takes, also through outages of the ring.
   *
   * @param ttl for how long the lock outlasts a holder that dies; 100 ms or more
   * @return the lease; {@link Outcome.Invalid}; or {@link Outcome.Unavailable} if no peer answers
   *     the first request, or the client is closed
   */
  public Outcome<Lease> acquire(String name, Duration ttl) throws InterruptedException {
    return tryAcquire(name, ttl, ChronoUnit.FOREVER.getDuration());
  }

  /**
   * The same, but gives up after {@code wait}. It always tries at least once, and lets a request
   * that is under way end. A wait of zero takes a free lock at once, ahead of any queue.
   *
   * @return also {@link Outcome.Mismatch} if another holds the lock, or else the last try's
   *     failure. After {@link Outcome.Unknown} the caller does not hold it, but it may stay taken
   *     for a ttl.
   */
  public Outcome<Lease> tryAcquire(String name, Duration ttl, Duration wait)
      throws InterruptedException {
    loop.refuseToBlock();
    LockName lock = new LockName(name);
    Optional<String> broken = lock.brokenRule().or(() -> brokenRule(ttl));
    return broken.isPresent()
        ? new Outcome.Invalid<>(broken.get())
        : new LockAcquisition(client, loop, lock, label, ttl, wait).run();
  }

  /** Reads who holds a lock; {@link Outcome.NotFound} if nobody does. */
  public Outcome<LockHolder> holder(String name) {
    loop.refuseToBlock();
    LockName lock = new LockName(name);
    if (lock.brokenRule().isPresent()) {
      return new Outcome.Invalid<>(lock.brokenRule().get());
    }
    Outcome<GetResponse> read =
        client.get(GetRequest.newBuilder().setKey(lock.holderKey()).build()).join();
    return read instanceof Outcome.Failure<GetResponse> failure
        ? retyped(failure)
        : new Outcome.Ok<>(LockHolder.of(read.orThrow()));
  }

  /** The election whose leader is the holder of this lock. */
  public Election election(String name, Duration ttl) {
    return new Election(this, name, ttl);
  }

  /** Whether a key from a scan belongs to a lock. Such a key must never be restored. */
  public static boolean isLockKey(Entry entry) {
    return entry.getExpiresAtMillis() != 0
        && entry.getKey().startsWith(PREFIX_BYTES)
        && KEY.matcher(entry.getKey().toStringUtf8()).matches();
  }

  WatchHandle watch(LockName name, Consumer<WatchEvent> listener) {
    return client.watch(name.holderKey(), listener);
  }

  /** A failure holds no value, so it fits any type. */
  @SuppressWarnings("unchecked")
  static <T> Outcome<T> retyped(Outcome.Failure<?> failure) {
    return (Outcome<T>) failure;
  }

  private Optional<String> brokenRule(Duration ttl) {
    if (ttl.compareTo(MIN_TTL) < 0 || ttl.compareTo(Limits.MAX_TTL) > 0) {
      return Optional.of("a lock's ttl must be from 100 ms to 100 years");
    }
    return Optional.of("a lock's label must be at most 1,024 bytes")
        .filter(rule -> ByteString.copyFromUtf8(label).size() > MAX_LABEL_BYTES);
  }
}
