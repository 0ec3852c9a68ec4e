package chord.client;

import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.BatchGetResponse;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.GetResult;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.IncrementResponse;
import chord.proto.v1.PutRequest;
import chord.proto.v1.TouchRequest;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * One waiter's place in a lock's queue. A waiter takes a ticket, keeps a key under that number
 * alive, and watches only the nearest waiter ahead. So a release wakes one waiter, however many
 * there are.
 *
 * <p>The queue decides only who tries next. Whatever goes wrong here, the lock has one holder.
 */
final class LockQueue extends ClientLoop.TimedCall {
  /** How many earlier tickets are looked at. After so many that gave up, the order is lost. */
  private static final int LOOK_BACK = 100;

  /** The longest that a dead waiter holds up those behind it. */
  private static final Duration LONGEST_PLACE_TTL = Duration.ofSeconds(10);

  private static final Duration TICKETS_TTL = Duration.ofSeconds(30);

  private final AsyncChordClient client;
  private final ClientLoop loop;
  private final LockName name;
  private final long ticket;
  private final PutRequest place;
  private CompletableFuture<?> lastPut = CompletableFuture.completedFuture(null);
  private long wakeAt;
  private boolean left;

  private LockQueue(
      AsyncChordClient client,
      ClientLoop loop,
      LockName name,
      long ticket,
      ByteString value,
      Duration ttl) {
    this.client = client;
    this.loop = loop;
    this.name = name;
    this.ticket = ticket;
    this.place =
        PutRequest.newBuilder()
            .setKey(name.placeKey(ticket))
            .setValue(value)
            .setTtlMillis(Math.min(ttl.toMillis(), LONGEST_PLACE_TTL.toMillis()))
            .build();
  }

  /** A ticket that is taken and never used does no harm, so this may be repeated. */
  static Outcome<LockQueue> join(
      AsyncChordClient client, ClientLoop loop, LockName name, ByteString value, Duration ttl)
      throws InterruptedException {
    IncrementRequest.Builder next = IncrementRequest.newBuilder().setKey(name.ticketsKey());
    Outcome<IncrementResponse> ticket =
        LockWait.answer(
            client.increment(next.setBy(1).setTtlMillis(TICKETS_TTL.toMillis()).build()));
    if (ticket instanceof Outcome.Failure<IncrementResponse> failure) {
      return Locks.retyped(failure);
    }
    LockQueue queue = new LockQueue(client, loop, name, ticket.orThrow().getValue(), value, ttl);
    loop.execute(queue::wake);
    return new Outcome.Ok<>(queue);
  }

  /** The key of the nearest waiter ahead; empty at the front of the queue. */
  Outcome<Optional<ByteString>> ahead() throws InterruptedException {
    BatchGetRequest.Builder earlier = BatchGetRequest.newBuilder();
    for (long other = ticket - 1; other > 0 && other >= ticket - LOOK_BACK; other--) {
      earlier.addKeys(name.placeKey(other));
    }
    if (earlier.getKeysCount() == 0) {
      return new Outcome.Ok<>(Optional.empty());
    }
    Outcome<BatchGetResponse> read = LockWait.answer(client.batchGet(earlier.build()));
    if (read instanceof Outcome.Failure<BatchGetResponse> failure) {
      return Locks.retyped(failure);
    }
    // A place that cannot be read is passed over, so that a lock needs only its own key's range.
    List<GetResult> places = read.orThrow().getResultsList();
    for (int i = 0; i < places.size(); i++) {
      if (places.get(i).hasFound()) {
        return new Outcome.Ok<>(Optional.of(earlier.getKeys(i)));
      }
    }
    return new Outcome.Ok<>(Optional.empty());
  }

  /** Deletes the place, and again after a put that is still on its way. At worst it expires. */
  CompletableFuture<?> leave() {
    CompletableFuture<CompletableFuture<?>> leaving = new CompletableFuture<>();
    Runnable leave =
        () -> {
          left = true;
          loop.forget(this);
          boolean racing = !lastPut.isDone();
          CompletableFuture<?> deleted = delete();
          leaving.complete(racing ? lastPut.thenCompose(done -> delete()) : deleted);
        };
    return loop.execute(leave) ? leaving.thenCompose(done -> done) : delete();
  }

  @Override
  long wakeAt() {
    return wakeAt;
  }

  /** A put rather than a touch, so that a waiter that was cut off gets its place back. */
  @Override
  void wake() {
    if (left || loop.isClosed()) {
      loop.forget(this);
      return;
    }
    wakeAt = System.nanoTime() + Duration.ofMillis(place.getTtlMillis()).toNanos() / 3;
    loop.watch(this);
    lastPut = client.put(place);
    TouchRequest.Builder tickets = TouchRequest.newBuilder().setKey(name.ticketsKey());
    var unused = client.touch(tickets.setTtlMillis(TICKETS_TTL.toMillis()).build());
  }

  private CompletableFuture<?> delete() {
    return client.delete(DeleteRequest.newBuilder().setKey(place.getKey()).build());
  }
}
