package chord.core.replication.leader.register;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.replication.Attempt;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.Command.Get;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.ReadBudget;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.RangeLock;
import chord.core.replication.leader.quorum.RepairBacklog;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.quorum.SharedWrites;
import chord.core.replication.replica.Replica;
import chord.core.rpc.AllOf;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * The keys that this node leads, each a linearizable register. Every read or write of one, by a
 * client, a layer or background work, starts here and passes through the key's queue.
 */
public final class Registers {
  private final Scheduler scheduler;
  private final Leadership leadership;
  private final Function<Point, NotLeader> notLeader;
  private final KeyQueues queues;
  private final KnownIntents intents;
  private final EmptySpanTracker emptySpans;
  private final IntentResolver resolver;
  private final KeyPrepare prepares;
  private final QuorumWrite writes;
  private final QuorumRead reads;
  private final ReadIndex readIndex;
  private final OwnRead ownReads;
  private final Throttle throttle;
  private final Function<Key, KeyBatch> newBatch;
  private final LockedKey.Factory newLock;

  /** {@code notLeader} gives the answer for a point that this node does not lead. */
  public Registers(
      Ports ports,
      Settings settings,
      Leadership leadership,
      RangeLock rangeLock,
      MemberHealth health,
      Expiry expiry,
      Rounds rounds,
      Replica ownReplica,
      RepairBacklog backlog,
      ReadBudget budget,
      Function<Point, NotLeader> notLeader) {
    this.scheduler = ports.scheduler();
    this.leadership = leadership;

    this.notLeader = notLeader;
    ReadCache cache = new ReadCache(settings);
    this.queues = new KeyQueues(scheduler, rangeLock, leadership);
    this.intents = new KnownIntents(scheduler, settings, queues);
    this.resolver = new IntentResolver(ports, settings, leadership, expiry, intents, this);
    this.prepares = new KeyPrepare(expiry, settings);
    this.emptySpans = new EmptySpanTracker(leadership, ports.events(), settings);
    SharedWrites shared = new SharedWrites(rounds, scheduler);
    this.writes =
        new QuorumWrite(rounds, shared, leadership, health, backlog, cache, intents, emptySpans);
    this.reads =
        new QuorumRead(rounds, writes, health, expiry, intents, ports.events(), settings, budget);
    this.readIndex = new ReadIndex(rounds, health, cache, expiry, scheduler, settings);
    this.ownReads =
        new OwnRead(
            ownReplica, rounds, queues, reads, readIndex, cache, expiry, scheduler, settings);
    this.throttle = new Throttle(scheduler, settings);
    this.newBatch = key -> new KeyBatch(key, reads, writes, cache, health, expiry, settings, this);
    this.newLock =
        (key, led, end) ->
            new LockedKey(
                key,
                led,
                reads,
                writes,
                cache,
                emptySpans,
                ownReads,
                intents,
                rounds,
                health,
                leadership,
                rangeLock,
                end);
  }

  public KnownIntents intents() {
    return intents;
  }

  public IntentResolver resolver() {
    return resolver;
  }

  public KeyPrepare prepares() {
    return prepares;
  }

  EmptySpanTracker emptySpans() {
    return emptySpans;
  }

  long now() {
    return scheduler.nanoTime();
  }

  NotLeader notLeader(Key key) {
    return notLeader.apply(key.point());
  }

  public Throttle throttle() {
    return throttle;
  }

  /**
   * Shows the one listener each record that this node has written to a quorum, while its key is
   * still locked. Once a key has been read under a ballot, that is the only way in which it changes
   * there: a read that finds a half-written record restamps it, and expiry writes a tombstone.
   */
  public void onEstablished(Consumer<KeyRecord> listener) {
    writes.onEstablished(listener);
  }

  /**
   * Has a quorum confirm the range's term, in a round that it shares with gets and other ranges.
   */
  public void confirm(LedRange led, Runnable then, Runnable failed) {
    readIndex.confirm(led).await(then, failed);
  }

  /** A linearizable read, from the cache or this node's replica if it can be. */
  public void get(Key key, int limit, Consumer<Message> reply) {
    LedRange led = leadership.at(key.point());
    Runnable askQuorum = () -> submit(new Get(key), limit, reply);
    if (led == null) {
      askQuorum.run();
    } else if (!readIndex.get(led, key, limit, reply, askQuorum)) {
      ownReads.get(key, limit, reply, askQuorum);
    }
  }

  /** Answers a get that has settled its key and found an intent there. */
  void getThroughIntent(KeyRecord record, int limit, Consumer<Message> reply) {
    resolver.read(
        record,
        visible -> reply.accept(SizedRead.within(limit, CommandOutcome.of(visible))),
        () -> get(record.key(), limit, reply),
        reply);
  }

  /** Queues a get, an update or an edit, in one batch with those that are waiting before it. */
  public void submit(Command command, int limit, Consumer<Message> reply) {
    if (queues.lastWaiting(command.key()) instanceof KeyBatch waiting && waiting.hasRoom()) {
      waiting.add(command, limit, reply);
    } else {
      KeyBatch batch = newBatch.apply(command.key());
      batch.add(command, limit, reply);
      queues.add(command.key(), batch);
    }
  }

  /** Locks the key for a layer's work once it has no intent. The answer goes to {@code reply}. */
  public void lock(Key key, Consumer<Message> reply, Consumer<LockedKey> work) {
    queues.add(
        key, new LockRequest(key, null, scheduler, intents, reply, handing(key, reply, work)));
  }

  /** The same for work that will add an intent, and that waits only so long for another to go. */
  public void lock(Key key, Claim claim, Consumer<Message> reply, Consumer<LockedKey> work) {
    if (intents.hasRoom()) {
      queues.add(
          key, new LockRequest(key, claim, scheduler, intents, reply, handing(key, reply, work)));
    } else {
      reply.accept(new CommandOutcome.Overloaded());
    }
  }

  /**
   * Applies the attempt's intent or drops it, if it is still on the key. Gives {@code Written}, or
   * {@code NotFound} if it was gone.
   */
  public void resolve(Key key, Attempt attempt, boolean committed, Consumer<Message> reply) {
    if (queues.lastWaiting(key) instanceof ResolveBatch waiting) {
      waiting.add(attempt, committed, reply);
    } else {
      ResolveBatch batch = new ResolveBatch(key, intents, this);
      batch.add(attempt, committed, reply);
      queues.add(key, batch);
    }
  }

  /** An operation that hands the locked key to the work, whether or not it has an intent. */
  KeyQueues.Operation handing(Key key, Consumer<Message> reply, Consumer<LockedKey> work) {
    return (led, unlock) -> {
      Consumer<Message> end = reply.andThen(answer -> unlock.run());
      if (led == null) {
        end.accept(notLeader(key));
      } else {
        work.accept(newLock.lock(key, led, end));
      }
    };
  }

  /**
   * Locks the key, and hands the work the way to unlock it. Fails if the range's term has ended.
   */
  public void lockAtTerm(LedRange led, Key key, Consumer<Runnable> work, Runnable failed) {
    queues.add(
        key,
        (current, unlock) -> {
          if (current != null && current.term().equals(led.term())) {
            work.accept(unlock);
          } else {
            unlock.run();
            scheduler.execute(failed);
          }
        });
  }

  /** Settles the keys as background work, and shows {@code each} every record that they have. */
  public void settleAll(
      LedRange led,
      List<Key> keys,
      List<Peer> including,
      Consumer<KeyRecord> each,
      Runnable then,
      Runnable failed) {
    AllOf.run(keys, throttle.limit(settling(led, including, each)), then, failed);
  }

  /** Reads a key as a get does, through any intent, and shows its record if it has one. */
  AllOf.Step<Key> reading(LedRange led, Consumer<KeyRecord> each) {
    return (key, then, failed) -> {
      List<KeyRecord> found = new ArrayList<>(1);
      Runnable onSettled =
          () -> {
            if (found.isEmpty() || found.get(0).intent() == null) {
              found.forEach(each);
              then.run();
            } else {
              Runnable again = () -> reading(led, each).run(key, then, failed);
              resolver.read(
                  found.get(0), each.andThen(shown -> then.run()), again, why -> failed.run());
            }
          };
      settling(led, List.of(), found::add).run(key, onSettled, failed);
    };
  }

  /** Settles a key on a quorum that includes these members, and shows its record if it has one. */
  private AllOf.Step<Key> settling(LedRange led, List<Peer> including, Consumer<KeyRecord> each) {
    return (key, then, failed) -> {
      Consumer<Runnable> work =
          unlock -> {
            SizedRead sized = reads.size(ReadBudget.NO_LIMIT);
            Consumer<QuorumRead.Result> done =
                result -> {
                  sized.end();
                  unlock.run();
                  if (result instanceof QuorumRead.Settled settled) {
                    Optional.ofNullable(settled.record()).ifPresent(each);
                    then.run();
                  } else {
                    failed.run();
                  }
                };
            reads.settle(led, key, including, sized, done);
          };
      lockAtTerm(led, key, work, failed);
    };
  }
}
