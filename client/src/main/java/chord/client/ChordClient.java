package chord.client;

import static com.google.protobuf.ByteString.copyFromUtf8;

import chord.proto.HostPort;
import chord.proto.v1.ApPutRequest;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.BatchGetResponse;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.DescribeResponse;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.LeaveResponse;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.LookupRequest;
import chord.proto.v1.LookupResponse;
import chord.proto.v1.PutRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.RecoverRequest;
import chord.proto.v1.RecoverResponse;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import chord.proto.v1.SetReplicasResponse;
import chord.proto.v1.StatusResponse;
import chord.proto.v1.TopResponse;
import chord.proto.v1.TouchRequest;
import chord.proto.v1.TouchResponse;
import chord.proto.v1.TransactRequest;
import chord.proto.v1.TransactResponse;
import chord.proto.v1.WatchRequest;
import com.google.protobuf.ByteString;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * A connection to a ring through any of its peers. Safe to share between threads.
 *
 * <pre>{@code
 * try (ChordClient chord = ChordClient.connect("10.0.0.1", "10.0.0.2")) {
 *   chord.put("greeting", "hello").orThrow();
 *   String value = chord.get("greeting").orThrow().getValue().toStringUtf8();
 * }
 * }</pre>
 *
 * <p>Calls on one key go straight to the key's owner, once the client has learned it and can reach
 * it. A call moves on to the next peer when one is down, frozen or refuses, and backs off from an
 * overloaded one. A write that may have reached a node is never sent again: it ends as {@link
 * Outcome.Unknown}. Only a {@link #transact transaction} is, since its token makes that safe, and a
 * write of an {@link AlwaysWritable} key.
 *
 * <p>A client keeps to the ring that its first call finds. A node of any other ring refuses its
 * calls, even at the address of a given peer.
 */
public final class ChordClient implements AutoCloseable {
  private final ClientLoop loop = new ClientLoop();
  private final NodeChannels peers;
  private final AsyncChordClient async;

  private ChordClient(ClientSettings settings) {
    peers = new NodeChannels(settings, loop);
    async = new AsyncChordClient(settings, loop, peers);
  }

  /** Takes addresses as {@link HostPort#parse} reads them, with the default settings. */
  public static ChordClient connect(String... peers) {
    return connect(settingsFor(peers));
  }

  /** The same over mutual TLS, as {@link ClientSettings#withTls(Path)} describes. */
  public static ChordClient connect(Path tls, String... peers) {
    return connect(settingsFor(peers).withTls(tls));
  }

  /** Returns at once: connections are made when calls need them. */
  public static ChordClient connect(ClientSettings settings) {
    return new ChordClient(settings);
  }

  /** The same calls on the same connections, returning futures. */
  public AsyncChordClient async() {
    return async;
  }

  /** The ring's tables, on the same connections. */
  public Tables tables() {
    return new Tables(() -> blocking().tables());
  }

  /** The keys that take a write at any node that is up, on the same connections. */
  public AlwaysWritable alwaysWritable() {
    return new AlwaysWritable(() -> blocking().alwaysWritable(), ApPutRequest.getDefaultInstance());
  }

  /** The ring's locks and elections, on the same connections. */
  public Locks locks() {
    return new Locks(async, loop, "");
  }

  /** The calls that read what is left of a ring with lost ranges, on the same connections. */
  public Salvage salvage() {
    return new Salvage(this::blocking);
  }

  /** The calls that manage users, on the same connections. */
  public UserAdmin users() {
    return new UserAdmin(this::blocking);
  }

  /** Reads a key. */
  public Outcome<GetResponse> get(GetRequest request) {
    return blocking().get(request).join();
  }

  /** A strong read of a key given as text. */
  public Outcome<GetResponse> get(String key) {
    return get(GetRequest.newBuilder().setKey(copyFromUtf8(key)).build());
  }

  /** Writes a key, if the request's condition holds. */
  public Outcome<PutResponse> put(PutRequest request) {
    return blocking().put(request).join();
  }

  /** An unconditional write of text. */
  public Outcome<PutResponse> put(String key, String value) {
    return put(
        PutRequest.newBuilder().setKey(copyFromUtf8(key)).setValue(copyFromUtf8(value)).build());
  }

  /** The same, for a key that expires once {@code ttl} has passed by the ring's clocks. */
  public Outcome<PutResponse> put(String key, String value, Duration ttl) {
    return put(
        PutRequest.newBuilder()
            .setKey(copyFromUtf8(key))
            .setValue(copyFromUtf8(value))
            .setTtlMillis(TimeUnit.MILLISECONDS.convert(ttl))
            .build());
  }

  /** Deletes a key, if the request's condition holds. Deleting an absent key succeeds. */
  public Outcome<DeleteResponse> delete(DeleteRequest request) {
    return blocking().delete(request).join();
  }

  /** An unconditional delete of a key given as text. */
  public Outcome<DeleteResponse> delete(String key) {
    return delete(DeleteRequest.newBuilder().setKey(copyFromUtf8(key)).build());
  }

  /**
   * Adds to a key's signed 64-bit decimal number, where an absent key counts as 0. Any other value,
   * or an overflow, is {@link Outcome.Invalid}. After {@link Outcome.Unknown}, a repeat may count
   * twice.
   */
  public Outcome<IncrementResponse> increment(IncrementRequest request) {
    return blocking().increment(request).join();
  }

  /** An increment of a key given as text. */
  public Outcome<IncrementResponse> increment(String key, long by) {
    return increment(IncrementRequest.newBuilder().setKey(copyFromUtf8(key)).setBy(by).build());
  }

  /** The same, and if it creates the key, that expires once {@code ttl} has passed. */
  public Outcome<IncrementResponse> increment(String key, long by, Duration ttl) {
    return increment(
        IncrementRequest.newBuilder()
            .setKey(copyFromUtf8(key))
            .setBy(by)
            .setTtlMillis(TimeUnit.MILLISECONDS.convert(ttl))
            .build());
  }

  /**
   * Moves or removes a key's deadline, and keeps its value and version. An absent key is {@link
   * Outcome.NotFound}, with a condition too.
   */
  public Outcome<TouchResponse> touch(TouchRequest request) {
    return blocking().touch(request).join();
  }

  /** Has a key given as text expire once {@code ttl} has passed from now. */
  public Outcome<TouchResponse> touch(String key, Duration ttl) {
    return touch(
        TouchRequest.newBuilder()
            .setKey(copyFromUtf8(key))
            .setTtlMillis(TimeUnit.MILLISECONDS.convert(ttl))
            .build());
  }

  /**
   * Carries out all the operations at one instant, or none. A {@link Outcome.Mismatch} or an {@link
   * Outcome.Invalid} names the operation at fault.
   *
   * <p>A transaction that writes gets a random token unless it has one, and is repeated under it
   * through any peer until there is a verdict. So it ends as {@link Outcome.Unknown} only if none
   * could be had within the timeout.
   */
  public Outcome<TransactResponse> transact(Transaction transaction) {
    return transact(transaction.toRequest());
  }

  /** The same for a request that is built already. */
  public Outcome<TransactResponse> transact(TransactRequest request) {
    return blocking().transact(request).join();
  }

  /**
   * Runs a function that reads, decides and writes, and commits its writes only if nothing that it
   * read has changed. Otherwise it runs the function again after a pause, so the function should
   * have no other effects.
   *
   * <pre>{@code
   * chord.atomically(txn -> {
   *   String job = txn.get("queued").orElseThrow();
   *   txn.delete("queued");
   *   txn.put("running", job);
   *   return job;
   * });
   * }</pre>
   *
   * <p>A run may see values that never existed together. Its result is then thrown away, and so is
   * its exception: only one from a consistent view reaches the caller, with nothing written.
   *
   * @return the result of the run that committed; {@link Outcome.Mismatch} if every run within the
   *     timeout met a conflict; or the failure of a read or of the commit
   */
  public <T> Outcome<T> atomically(Function<OptimisticTransaction, T> function) {
    return blocking().retries().run(function);
  }

  /** Makes independent gets, each with a result of its own. Ask again for any that is deferred. */
  public Outcome<BatchGetResponse> batchGet(BatchGetRequest request) {
    return blocking().batchGet(request).join();
  }

  /** Makes independent puts. Even when the call is {@code Ok}, each has a result of its own. */
  public Outcome<BatchPutResponse> batchPut(BatchPutRequest request) {
    return blocking().batchPut(request).join();
  }

  /** Reads one page of keys. Go on until the next cursor is empty, even past an empty page. */
  public Outcome<ScanResponse> scan(ScanRequest request) {
    return blocking().scan(request).join();
  }

  /**
   * Reads one page of keys, without values, in the order of their bytes. Go on from its {@code
   * next_start_after} until that is empty, even past an empty page.
   */
  public Outcome<ListKeysResponse> listKeys(ListKeysRequest request) {
    return blocking().listKeys(request).join();
  }

  /** Follows a key: its present state, and then its changes, through any failure of a peer. */
  public Watch watch(ByteString key) {
    AsyncChordClient client = blocking();
    WatchRequest target = WatchRequest.newBuilder().setKey(key).build();
    return new Watch(listener -> client.newWatch(target, listener));
  }

  /** The same for a key given as text. */
  public Watch watch(String key) {
    return watch(copyFromUtf8(key));
  }

  /** Finds a key's owner and copies. */
  public Outcome<LookupResponse> lookup(LookupRequest request) {
    return blocking().lookup(request).join();
  }

  /** Reports the tables of whichever peer answers. */
  public Outcome<StatusResponse> status() {
    return blocking().status().join();
  }

  /** Surveys the members and health of the whole ring. */
  public Outcome<DescribeResponse> describe() {
    return blocking().describe().join();
  }

  /** The sizes of nodes and tables, and up to so many of the hottest keys and partitions. */
  public Outcome<TopResponse> top(int limit) {
    return blocking().top(limit).join();
  }

  /** Has the peer start or go on leaving its ring. Invalid if this client has several peers. */
  public Outcome<LeaveResponse> leave() {
    return blocking().leave().join();
  }

  /**
   * Declares nodes lost for good, or unless confirmed says what that would do. A confirmed call may
   * outlast the timeout, and is safe to repeat if it ends as {@link Outcome.Unknown}.
   */
  public Outcome<RecoverResponse> recover(RecoverRequest request) {
    return blocking().recover(request).join();
  }

  /**
   * Has the ring keep 1 to 9 copies of each key. They move after the answer, and {@link #describe}
   * is healthy once they have. Safe to repeat if it ends as {@link Outcome.Unknown}.
   */
  public Outcome<SetReplicasResponse> setReplicas(int replicas) {
    return blocking().setReplicas(replicas).join();
  }

  /** Drops the connections. Writes still in flight end as {@link Outcome.Unknown}. */
  @Override
  public void close() {
    loop.execute(peers::close);
  }

  private AsyncChordClient blocking() {
    loop.refuseToBlock();
    return async;
  }

  private static ClientSettings settingsFor(String... peers) {
    return ClientSettings.of(Arrays.stream(peers).map(HostPort::parse).toList());
  }
}
