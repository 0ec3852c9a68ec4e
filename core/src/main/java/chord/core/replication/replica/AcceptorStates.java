package chord.core.replication.replica;

import static java.util.Objects.requireNonNull;

import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.port.Store.Transaction;
import chord.core.replication.AcceptorState;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Invariants;
import chord.core.replication.Term;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A replica's promises and groups: the state of a Paxos acceptor, for each point.
 *
 * <p>Rule 1: promise only a ballot that no earlier promise excludes. Rule 2: never forget a promise
 * or a group. Rule 3: install a group only if no higher ballot is promised and no newer group
 * installed.
 *
 * <p>The map in memory changes at once, so that the next message sees it. Each change returns the
 * work that saves it, and no answer leaves before that work is durable.
 */
public final class AcceptorStates {
  private final RangeMap<AcceptorState> map = new RangeMap<>();
  private final StampBounds stampBounds = new StampBounds();

  private AcceptorStates() {}

  public static AcceptorStates load(Transaction store) {
    AcceptorStates acceptorStates = new AcceptorStates();
    store.scan(
        StoreFormat.acceptorStateKey(Point.ZERO),
        StoreFormat.acceptorStateKeysEnd(),
        (key, value) -> {
          Run<AcceptorState> run = StoreFormat.readAcceptorState(key, value);
          acceptorStates.map.put(run.range(), run.value());
          acceptorStates.stampBounds.inherit(run.range(), run.value().promise());
          return true;
        });
    return acceptorStates;
  }

  /** Makes up the first group of a ring: the founder alone, for all points. */
  public Consumer<Transaction> found(Peer founder) {
    return install(Range.ALL, new Group(Term.FIRST, List.of(founder), List.of()), founder);
  }

  public List<Run<AcceptorState>> within(Range range) {
    return map.within(range);
  }

  /** The runs that overlap the range, whole. */
  public List<Run<AcceptorState>> around(Range range) {
    return map.overlapping(range);
  }

  /** The runs whose newest group includes the node: those it may have records of. */
  public List<Run<AcceptorState>> heldBy(Peer node) {
    return map.runs().stream().filter(run -> run.value().includes(node)).toList();
  }

  /** The other nodes in the node's groups, and their leaders, each at its latest known address. */
  public List<Peer> peersOf(Peer node) {
    Map<NodeId, Peer> peers = new LinkedHashMap<>();
    Consumer<Peer> add =
        peer -> peers.merge(peer.id(), peer, (a, b) -> b.generation() > a.generation() ? b : a);
    for (Run<AcceptorState> run : heldBy(node)) {
      requireNonNull(run.value().group()).members().forEach(add);
      add.accept(run.value().leader());
    }
    peers.remove(node.id());
    return List.copyOf(peers.values());
  }

  /** The most copies that any range has, outside a move. */
  public int largestGroup() {
    return map.runs().stream()
        .map(run -> run.value().group())
        .mapToInt(group -> group == null ? 0 : group.old().size())
        .max()
        .orElse(0);
  }

  /** Whether the node is the one member of every point's group. */
  public boolean isOnlyCopy(Peer node) {
    return includes(Range.ALL, node)
        && map.runs().stream()
            .map(run -> run.value().group())
            .allMatch(group -> group != null && group.members().size() == 1);
  }

  boolean includes(Range range, Peer node) {
    return map.gaps(range).isEmpty()
        && map.overlapping(range).stream().allMatch(run -> run.value().includes(node));
  }

  /** Whether the ballot may be promised. */
  boolean admits(Range range, Ballot ballot) {
    return map.overlapping(range).stream().noneMatch(run -> run.value().promise().excludes(ballot));
  }

  /** Whether the group may be installed. */
  boolean admits(Range range, Group group) {
    return admits(range, group.term().ballot())
        && map.overlapping(range).stream()
            .map(run -> run.value().group())
            .noneMatch(present -> present != null && present.term().isAfter(group.term()));
  }

  /**
   * Whether the term is installed on all the range, and no higher ballot promised. Where the term
   * is installed its ballot has been promised, so serving changes no acceptor state, and requests
   * for single keys never splinter the map.
   */
  boolean serves(Range range, Term term) {
    Point from = range.first();
    while (true) {
      Run<AcceptorState> run = map.runAt(from);
      Group group = run == null ? null : run.value().group();
      if (run == null
          || group == null
          || !group.term().equals(term)
          || run.value().promise().excludes(term.ballot())) {
        return false;
      }
      Invariants.check(
          run.value().promise().equals(term.ballot()), "rule 4: a served term is promised");
      if (run.range().contains(range.last())) {
        return true;
      }
      from = run.range().last().next();
    }
  }

  /** Whether the node has had the point's records in full, unlike a newcomer in mid-move. */
  boolean hasFullCopy(Point point, Peer node) {
    AcceptorState acceptorState = map.get(point);
    return acceptorState != null
        && acceptorState.group() != null
        && node.isAmong(acceptorState.group().old());
  }

  boolean isMoving(Point point) {
    AcceptorState state = map.get(point);
    return state != null && state.group() != null && state.group().isJoint();
  }

  StampBounds stampBounds() {
    return stampBounds;
  }

  Consumer<Transaction> promise(Range range, Ballot ballot, Peer leader) {
    stampBounds.promise(range, ballot);
    return change(
        range, old -> new AcceptorState(ballot, leader, old == null ? null : old.group()));
  }

  Consumer<Transaction> install(Range range, Group group, Peer leader) {
    stampBounds.promise(range, group.term().ballot());
    return change(range, old -> new AcceptorState(group.term().ballot(), leader, group));
  }

  private static AcceptorState checked(@Nullable AcceptorState old, AcceptorState now) {
    Invariants.check(
        old == null || !old.promise().excludes(now.promise()), "rule 1: a promise never goes back");
    if (old != null && old.group() != null) {
      Invariants.check(now.group() != null, "rule 2: a group is never forgotten");
      Term term = requireNonNull(now.group()).term();
      Invariants.check(!old.group().term().isAfter(term), "rule 3: a term never goes back");
    }
    return now;
  }

  private Consumer<Transaction> change(
      Range range, Function<@Nullable AcceptorState, AcceptorState> change) {
    // A change may merge with the run on either side, so those are saved too.
    Range touched =
        new Range(
            range.first().equals(Point.ZERO) ? range.first() : range.first().previous(),
            range.last().equals(Point.MAX) ? range.last() : range.last().next());
    List<Run<AcceptorState>> before = map.overlapping(touched);
    map.update(range, old -> checked(old, change.apply(old)));
    Range span = touched;
    for (Run<AcceptorState> run : before) {
      span = span.hull(run.range());
    }
    List<Run<AcceptorState>> after = map.overlapping(span);
    return store -> {
      if (!after.equals(before)) {
        before.forEach(run -> store.delete(StoreFormat.acceptorStateKey(run.range().first())));
        after.forEach(
            run ->
                store.put(
                    StoreFormat.acceptorStateKey(run.range().first()),
                    StoreFormat.acceptorState(run)));
      }
    };
  }
}
