package chord.core.replication.leader;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.ReadBudget;
import chord.core.replication.Value;
import chord.core.replication.Window;
import chord.core.rpc.Rpc;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a leader's operations share. */
record Context(
    Rpc rpc,
    Ports ports,
    Settings settings,
    RingClock clock,
    Leadership leadership,
    Hearsay hearsay,
    Backlog backlog,
    Gate gate,
    Rounds rounds,
    Installs installs,
    Room room,
    ReadCache cache,
    ReadBudget valueBudget,
    ReadBudget pageBudget) {
  /**
   * Wires the parts together.
   *
   * @param replan called for a range that may have new work
   * @param onNewMembers called for a range whose newest known group has changed members
   */
  static Context create(
      Rpc rpc,
      Ports ports,
      Settings settings,
      RingClock clock,
      Consumer<Range> replan,
      Consumer<Range> onNewMembers) {
    Leadership leadership = new Leadership(replan);
    Hearsay hearsay = new Hearsay(onNewMembers);
    Backlog backlog = new Backlog(ports.scheduler(), clock, settings, replan);
    ReadCache cache = new ReadCache(settings);
    Gate gate = new Gate(ports.scheduler());
    Rounds rounds = new Rounds(rpc, ports, settings, leadership, hearsay, backlog, cache);
    Installs installs = new Installs(gate, leadership, hearsay, rounds);
    return new Context(
        rpc,
        ports,
        settings,
        clock,
        leadership,
        hearsay,
        backlog,
        gate,
        rounds,
        installs,
        new Room(rounds),
        cache,
        new ReadBudget(ports.scheduler(), settings),
        new ReadBudget(ports.scheduler(), settings));
  }

  /** How the record's deadline stands. Without one it is ahead, and no clock is read. */
  Verdict judge(@Nullable KeyRecord record) {
    Value value = record == null ? null : record.value();
    return value == null || value.expiresAt() == Value.FOREVER
        ? Verdict.AHEAD
        : clock.judge(value.expiresAt());
  }

  /** The answer to a request that did nothing, for lack of a quorum or of the time. */
  Message obstacle(Group group) {
    List<Peer> missing = missing(group);
    return missing.isEmpty() && clock.isCutOff()
        ? new Outcome.Unavailable(RingClock.CUT_OFF)
        : new Bounce(null, missing);
  }

  void report(Event event, Object subject) {
    ports.events().report(event, subject);
  }

  /** Those of the peers that are not known to be silent. */
  List<Peer> answering(List<Peer> peers) {
    for (Peer some : peers) {
      if (rpc.contacts().isSilent(some)) {
        return peers.stream().filter(peer -> !rpc.contacts().isSilent(peer)).toList();
      }
    }
    return peers;
  }

  /** Those of the peers that are silent, at their latest known addresses. */
  List<Peer> silent(List<Peer> peers) {
    return peers.stream().filter(rpc.contacts()::isSilent).map(rpc.contacts()::freshest).toList();
  }

  /** The silent members of the group, if the others make no quorum without them; else none. */
  List<Peer> missing(Group group) {
    return group.isQuorum(answering(group.members())) ? List.of() : silent(group.members());
  }

  /** Whether so many of the members were declared lost that the rest make no quorum. */
  boolean isBarredFromQuorum(Group group) {
    return !group.isQuorum(
        group.members().stream().filter(peer -> !rpc.contacts().isBarred(peer)).toList());
  }

  /** Whether a recovery has given up any of the range since this group was installed. */
  boolean isVoid(Range range, Group group) {
    int ballot = group.term().ballot().number();
    return !rpc.recoveries().state().rescuedSince(ballot, range).isEmpty();
  }

  /** A read of one value, for an asker who takes at most this many bytes. */
  SizedRead valueRead(int limit) {
    return new SizedRead(valueBudget, settings, 1, limit);
  }

  /** The member to ask for a large value: this node if it can be. */
  Peer source(List<Peer> candidates) {
    return candidates.isEmpty() || rpc.self().isAmong(candidates) ? rpc.self() : candidates.get(0);
  }

  Window window(Key from, Range range) {
    return new Window(from, range.last(), settings.pageRecords(), settings.pageBytes());
  }
}
