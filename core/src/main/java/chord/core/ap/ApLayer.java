package chord.core.ap;

import chord.core.Settings;
import chord.core.ap.HintMessage.AskHints;
import chord.core.ap.HintMessage.FetchHint;
import chord.core.ap.HintMessage.Hinted;
import chord.core.ap.HintMessage.Hold;
import chord.core.ap.HintMessage.NotHeld;
import chord.core.ap.HintMessage.Obstacle;
import chord.core.clock.RingClock;
import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.NodeStatus;
import chord.core.replication.Recipient;
import chord.core.replication.leader.LeaderApi;
import chord.core.ring.Locator;
import chord.core.ring.Ring;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.Rpc;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * One node's part in always-writable keys: as a client's way in, a holder of hints and a leader.
 */
public final class ApLayer {
  private static final DispatchTable<ApLayer> HANDLERS =
      DispatchTable.<ApLayer>of(HintMessage.class)
          .on(Hold.class, ApLayer::onHold)
          .answer(AskHints.class, (layer, from, ask) -> layer.hinted(ask.tags()))
          .on(
              FetchHint.class,
              (layer, from, fetch, reply) -> layer.hints.fetch(fetch.key(), fetch.limit(), reply))
          .build();

  private final Supplier<NodeStatus> status;
  private final RingClock clock;
  private final Store store;
  private final Holders holders;

  /** Keeps this start's counts of removed hints apart from those of earlier ones. */
  private final long firstRemoval;

  private final Hints hints;
  private final Merges merges;
  private final HandOff handOff;
  private final Reads reads;
  private final WriteRequests writes;

  /**
   * Starts handing off the hints that the store has.
   *
   * @param status as leaders see it, to whom a relay is leaving
   * @param retrying tries until the timeout
   * @param once gives {@code Unavailable} where that would try again
   */
  public ApLayer(
      Rpc rpc,
      Ports ports,
      Settings settings,
      Ring ring,
      Locator locator,
      RingClock clock,
      LeaderApi leader,
      Supplier<NodeStatus> status,
      CommandSender retrying,
      CommandSender once) {
    this.status = status;
    this.clock = clock;
    this.store = ports.store();
    this.hints = new Hints(store, ports.events(), settings);
    this.merges = new Merges(ports, settings, leader, clock);
    this.firstRemoval = rpc.self().firstSerialNumber();
    this.holders = new Holders(rpc, ports.scheduler(), settings, ring, locator);
    Contexts contexts = new Contexts(rpc.ringConfig().ring());
    this.handOff =
        new HandOff(
            rpc, ports, settings, hints, holders, once, () -> status.get() == NodeStatus.LEAVING);
    this.reads = new Reads(rpc, ports, settings, clock, holders, this::hinted, contexts, once);
    this.writes =
        new WriteRequests(
            ports,
            settings,
            clock,
            contexts,
            new Writes(rpc, ports, settings, holders, once),
            retrying);
    hints.load(handOff::wake);
    rpc.serve(HANDLERS, this);
  }

  /** Gives an {@link ApOutcome}, or fails as a command does. Never inline. */
  public void execute(
      ApRequest request, Duration timeout, Recipient recipient, Consumer<CommandOutcome> done) {
    if (request instanceof ApRequest.Get) {
      reads.run(request.key(), timeout, recipient, done);
    } else {
      writes.run(request, timeout, done);
    }
  }

  /** Takes over the hints in a store that this node has set aside. */
  public void adoptHints(Store former, Runnable done) {
    handOff.adopt(former, null, done);
  }

  /** Whether a leave need not wait for hints. */
  public boolean holdsNoHints() {
    return hints.isEmpty();
  }

  /** For how many keys it holds a hint. */
  public long hints() {
    return hints.count();
  }

  public long hintBytes() {
    return hints.bytes();
  }

  public long hintsHandedOff() {
    return handOff.count();
  }

  /** How many writes and hints it is merging as their leader. */
  public int inFlight() {
    return merges.inFlight();
  }

  private void onHold(Peer from, Hold hold, Consumer<Message> reply) {
    Siblings siblings = SiblingsFormat.read(hold.siblings());
    Consumer<Message> answer = reply.andThen(this::noteIfRefusal);
    if (siblings == null
        || hold.key().space() != Key.ALWAYS_WRITABLE
        || status.get() != NodeStatus.ACTIVE) {
      answer.accept(new NotHeld(Obstacle.NO_HOLDER));
    } else {
      hints.hold(hold.key(), siblings.countedBy(clock), answer);
      handOff.onReceived();
    }
  }

  private void noteIfRefusal(Message answer) {
    if (answer instanceof NotHeld) {
      holders.noteOwnRefusal();
    }
  }

  private Hinted hinted(List<Long> tags) {
    return new Hinted(
        hints.isEmpty()
            ? List.of()
            : tags.stream().limit(HintQueries.MOST_TAGS).filter(hints::mayHold).toList(),
        store.isFull() || holders.hasRefusedLately(),
        firstRemoval + hints.removals());
  }
}
