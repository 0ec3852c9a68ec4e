package chord.core.replication.leader;

import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.Claim;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.Leadership;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.reconfig.MaintenanceScheduler;
import chord.core.replication.leader.reconfig.Purge;
import chord.core.replication.leader.reconfig.TakeoverScheduler;
import chord.core.replication.leader.register.Expiry;
import chord.core.replication.leader.register.LockedKey;
import chord.core.replication.leader.register.PageRead;
import chord.core.replication.leader.register.Registers;
import chord.core.rpc.Recoveries;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a leader offers to a layer above it. The layer has keys in spaces of its own, and sends
 * {@link Command.LayerCommand}s to their leaders. Nothing here lets it break a rule of replication.
 */
public final class LeaderApi {
  /** Serves one family of commands. The limit is the most bytes that the reply may fetch. */
  public interface Layer<C> {
    void serve(C command, int limit, Consumer<Message> reply);
  }

  private final Recoveries recoveries;
  private final Leadership leadership;
  private final MemberHealth health;
  private final Rounds rounds;
  private final Registers registers;
  private final PageRead pages;
  private final Purge purge;
  private final Expiry expiry;
  private final TakeoverScheduler takeovers;
  private final MaintenanceScheduler maintenance;
  private final Map<Key, List<Runnable>> watchers = new HashMap<>();
  private final Map<Class<?>, Layer<Command>> layers = new LinkedHashMap<>();
  private Consumer<Command> commandListener = command -> {};

  LeaderApi(
      Recoveries recoveries,
      Leadership leadership,
      MemberHealth health,
      Rounds rounds,
      Registers registers,
      PageRead pages,
      Purge purge,
      Expiry expiry,
      TakeoverScheduler takeovers,
      MaintenanceScheduler maintenance) {
    this.recoveries = recoveries;
    this.leadership = leadership;
    this.health = health;
    this.rounds = rounds;
    this.registers = registers;
    this.pages = pages;
    this.purge = purge;
    this.expiry = expiry;
    this.takeovers = takeovers;
    this.maintenance = maintenance;
  }

  /** Hands the layer its commands for points that this node leads. It must bound them itself. */
  public <C extends Command.LayerCommand> void serve(Class<C> family, Layer<C> layer) {
    layers.put(family, (command, limit, reply) -> layer.serve(family.cast(command), limit, reply));
  }

  /** Shows one listener, inline, each command that is sent to this node, served or not. */
  public void onCommand(Consumer<Command> listener) {
    commandListener = listener;
  }

  void noteCommand(Command command) {
    commandListener.accept(command);
  }

  /** Tells the listener of each range that this node wins, before anything is served there. */
  public void onTakeover(Consumer<Range> listener) {
    leadership.onTakeover(listener);
  }

  /** Tells the listener, inline, of each range that this node may have stopped leading. */
  public void onLoss(Consumer<Range> listener) {
    leadership.onLoss(listener);
  }

  /**
   * Shows one listener, inline, each record that this node has written to a quorum, in each key's
   * order. A record with an intent is left out, and a write that ends in doubt is a loss of its
   * range.
   */
  public void onEstablished(Consumer<KeyRecord> listener) {
    registers.onEstablished(listener);
  }

  /** Tells the listener when {@link #rescueFloor} has risen, before any range has lost writes. */
  public void onRescue(Runnable listener) {
    recoveries.addListener(
        (before, after) -> {
          if (after.floor() > before.floor()) {
            listener.run();
          }
        });
  }

  /**
   * Tells the watcher, inline, whenever this node wins the key's range, or has carried out an
   * update or an edit of the key. The key must be in a layer's space.
   */
  public void watch(Key key, Runnable watcher) {
    watchers.computeIfAbsent(key, same -> new ArrayList<>()).add(watcher);
    onTakeover(
        range -> {
          if (range.contains(key.point())) {
            watcher.run();
          }
        });
  }

  /** Wraps the reply to a write. If that ends in doubt, watchers hear of the takeover instead. */
  Consumer<Message> watched(Key key, Consumer<Message> reply) {
    List<Runnable> toTell = key.space() == Key.PLAIN ? null : watchers.get(key);
    return toTell == null
        ? reply
        : reply.andThen(
            answer -> {
              if (answer instanceof CommandOutcome.Written) {
                toTell.forEach(Runnable::run);
              }
            });
  }

  /**
   * A number that rises with each recovery that may lose writes. The ranges at stake have no quorum
   * by then, so whatever is read or written afterwards is safe from that recovery.
   */
  public int rescueFloor() {
    return recoveries.state().floor();
  }

  /** Whether any recovery may have lost writes in the range. */
  public boolean wasEverRescued(Range range) {
    return !recoveries.state().rescuedSince(0, range).isEmpty();
  }

  void handle(Command.LayerCommand command, int limit, Consumer<Message> reply) {
    if (!leads(command.key().point())) {
      reply.accept(notLeader(command.key().point()));
      return;
    }
    for (Map.Entry<Class<?>, Layer<Command>> layer : layers.entrySet()) {
      if (layer.getKey().isInstance(command)) {
        layer.getValue().serve(command, limit, reply);
        return;
      }
    }
    reply.accept(new CommandOutcome.Unavailable("no layer serves this"));
  }

  public boolean leads(Point point) {
    return leadership.at(point) != null;
  }

  /** The led range that holds the point, if this node leads it. */
  public @Nullable Range ledAround(Point point) {
    LedRange led = leadership.at(point);
    return led == null ? null : led.range();
  }

  /** The first part of the range that this node leads. */
  public @Nullable Range firstLed(Range range) {
    List<LedRange> ledRanges = leadership.overlapping(range);
    return ledRanges.isEmpty() ? null : ledRanges.get(0).range().intersection(range);
  }

  /** The answer that has the sender try again, here or elsewhere. */
  public NotLeader notLeader(Point point) {
    return takeovers.notLeader(point);
  }

  /** A linearizable read, answered as a {@link Command.Get} is. */
  public void get(Key key, int limit, Consumer<Message> reply) {
    registers.get(key, limit, reply);
  }

  /** Replies with a {@link Listing} of live records, each read linearizably, or a refusal. */
  public void list(Span span, int limit, Consumer<Message> reply) {
    LedRange led = leadership.at(span.low().point());
    if (led == null) {
      reply.accept(notLeader(span.low().point()));
    } else {
      pages.list(led, span, limit, reply);
    }
  }

  /**
   * Lists, without values, a page of the keys that any member has a value for. Fails unless every
   * member answers.
   */
  public void listKeys(Span span, Consumer<Listing> then, Runnable failed) {
    LedRange led = leadership.at(span.low().point());
    if (led == null) {
      failed.run();
    } else {
      pages.listKeys(led, span, then, failed);
    }
  }

  /**
   * Runs the work once it has the key to itself, with no intent on it. Its answer, or a refusal,
   * goes to the reply.
   */
  public void withKey(Key key, Consumer<Message> reply, Consumer<LockedKey> work) {
    registers.lock(key, reply, work);
  }

  /**
   * Like {@link #withKey}, for work that ends in an intent. Gives {@code Conflict} if another is on
   * the key for longer than the claim's patience.
   */
  public void withKey(Key key, Claim claim, Consumer<Message> reply, Consumer<LockedKey> work) {
    registers.lock(key, claim, reply, work);
  }

  /** Puts on the locked key an intent to do a get, an update or an edit, and answers as that. */
  public void prepare(LockedKey locked, Command command, Attempt attempt, int limit) {
    registers.prepares().run(locked, command, attempt, limit);
  }

  /** Applies the attempt's intent or drops it. Gives {@code Written}, or {@code NotFound}. */
  public void resolve(Key key, Attempt attempt, boolean committed, Consumer<Message> reply) {
    registers.resolve(key, attempt, committed, reply);
  }

  /**
   * Names the layer that decides on attempts.
   *
   * @param lookUp gives {@code LookedUp} or a failure, never inline
   * @param onDecision is shown each decision that this node writes or meets, perhaps without its
   *     bytes
   */
  public void decideBy(
      BiConsumer<Attempt, Consumer<CommandOutcome>> lookUp, Consumer<KeyRecord> onDecision) {
    registers.resolver().decideBy(lookUp::accept);
    registers.intents().onDecision(onDecision);
  }

  /** Whether this node leads the point, and has met every decision that a quorum holds there. */
  public boolean hasSearched(Point point) {
    return leads(point) && registers.intents().hasSearched(point);
  }

  /** The ballot under which this node leads the point, if it does. */
  public @Nullable Ballot ballotAt(Point point) {
    LedRange led = leadership.at(point);
    return led == null ? null : led.term().ballot();
  }

  /**
   * Hands over the range around the point if a quorum says that this node leads it now. Ranges with
   * the same members share a round, and are asked about one by one only if that fails.
   */
  public void confirm(Point point, Consumer<Range> then, Runnable failed) {
    LedRange led = leadership.at(point);
    if (led == null) {
      failed.run();
    } else {
      registers.confirm(
          led, () -> then.accept(led.range()), () -> confirmAlone(point, then, failed));
    }
  }

  private void confirmAlone(Point point, Consumer<Range> then, Runnable failed) {
    LedRange led = leadership.at(point);
    if (led == null) {
      failed.run();
    } else {
      rounds.confirm(led, () -> then.accept(led.range()), failed);
    }
  }

  /** Reserves the led range around the point. Fails during a move, or while a member is silent. */
  public void reserve(Point point, Consumer<RangeReservation> then, Runnable failed) {
    maintenance.reserve(point, (led, release) -> open(led, release, then, failed), failed);
  }

  private void open(
      LedRange led, Runnable release, Consumer<RangeReservation> then, Runnable failed) {
    Runnable giveUp =
        () -> {
          release.run();
          failed.run();
        };
    Consumer<LedRange> grant = renewed -> then.accept(new RangeReservation(renewed, release));
    List<Peer> members = led.group().members();
    if (led.group().isJoint()
        || takeovers.isBusyWith(led.range())
        || !health.silent(members).isEmpty()) {
      giveUp.run();
    } else {
      rounds.renewTerm(led, members, grant, giveUp);
    }
  }

  /** How a value's deadline stands by the ring's time. Without one, no clock is read. */
  public Verdict judge(long expiresAt) {
    return expiry.judge(expiresAt);
  }

  /** Counts a client's request, so that background work gives way. */
  public void noteRequest() {
    registers.throttle().noteRequest();
  }

  /**
   * Starts timing a page of background work, and returns the way to run the next. If clients were
   * served meanwhile, that waits for as long as this page took.
   */
  public Consumer<Runnable> pace() {
    return registers.throttle().page();
  }

  /**
   * A led range that a layer has reserved, so that no move or repair runs there meanwhile. Every
   * member has installed a new term for it, so no write that was sent earlier can still land.
   */
  public final class RangeReservation {
    private final Runnable release;
    private LedRange led;

    private RangeReservation(LedRange led, Runnable release) {
      this.led = led;
      this.release = release;
    }

    public Range range() {
      return led.range();
    }

    /** As {@link LeaderApi#listKeys}, for a span that starts in this range. */
    public void listKeys(Span span, Consumer<Listing> then, Runnable failed) {
      pages.listKeys(led, span, then, failed);
    }

    /** Succeeds if a quorum says that no other leader has come since the reservation began. */
    public void confirm(Runnable then, Runnable failed) {
      rounds.confirm(led, then, failed);
    }

    /**
     * Removes records from every member, with no tombstone. Nothing may ever write them again, so
     * it fails while one has an intent to be resolved.
     */
    public void erase(List<Key> garbage, Runnable then, Runnable failed) {
      List<Key> spared = new ArrayList<>();
      Predicate<KeyRecord> isGarbage =
          record -> {
            if (record.intent() != null) {
              spared.add(record.key());
            }
            return record.intent() == null;
          };
      Consumer<LedRange> purged =
          renewed -> {
            led = renewed;
            (spared.isEmpty() ? then : failed).run();
          };
      purge.run(led, garbage, isGarbage, purged, failed);
    }

    /** Lets moves and repairs go on. */
    public void end() {
      release.run();
    }
  }
}
