package chord.core.ring;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Position;
import chord.core.port.Scheduler;
import chord.core.ring.RingMessage.Absent;
import chord.core.ring.RingMessage.Check;
import chord.core.ring.RingMessage.Nudge;
import chord.core.ring.RingMessage.Stabilize;
import chord.core.ring.RingMessage.Stabilized;
import chord.core.rpc.Failure;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;

/**
 * Keeps predecessors and successor lists right.
 *
 * <p>A position whose neighbourhood changes nudges its predecessor, so news runs backwards round
 * the ring at the speed of messages. The periodic check only has to notice silence and lost nudges.
 */
final class Stabilization {
  private final Rpc rpc;
  private final Tables tables;
  private final BiConsumer<Table, Table> onChange;
  private final Timetable timetable;
  private boolean stopped;

  /** Tells {@code onChange} each changed table, before and after. */
  Stabilization(
      Rpc rpc,
      Scheduler scheduler,
      Settings settings,
      Tables tables,
      BiConsumer<Table, Table> onChange) {
    this.rpc = rpc;
    this.tables = tables;
    this.onChange = onChange;
    this.timetable =
        new Timetable(
            scheduler,
            tables.size(),
            settings.moment(),
            settings.stabilizeEvery(),
            this::stabilize);
  }

  void stop() {
    stopped = true;
    timetable.stop();
  }

  void onNudge(Position changed) {
    timetable.hurry(tables.before(changed.point()));
  }

  /** Asks the candidate to be a successor if it is nearer than the present one, and says if so. */
  boolean consider(Position candidate) {
    int local = tables.before(candidate.point());
    Table table = tables.get(local);
    boolean nearer = candidate.isBetween(table.position(), table.successor());
    if (nearer) {
      ask(candidate.peer(), List.of(local));
    }
    return nearer;
  }

  /** Chord's notify, with Zave's rule for a predecessor that may be dead. */
  void onNotify(Position asker) {
    int local = tables.atOrAfter(asker.point().next());
    Table table = tables.get(local);
    Position present = table.predecessor();
    if (asker.point().equals(present.point())
        || asker.isBetween(present, table.position())
        || rpc.contacts().isSilent(present.peer())) {
      setPredecessor(local, asker);
      return;
    }
    rpc.call(
        present.peer(),
        new Check(present.index()),
        reply -> {
          boolean gone = !(reply instanceof RpcMessage.Ack) && reply != Failure.LATE;
          if (gone && !stopped && tables.get(local).predecessor().equals(present)) {
            setPredecessor(local, asker);
          }
        });
  }

  /** Takes a node out of every successor list and finger table. */
  void drop(NodeId node) {
    for (int local = 0; local < tables.size() && !stopped; local++) {
      Table before = tables.get(local);
      tables.drop(local, node);
      if (before.successor().node().equals(node)) {
        timetable.hurry(local);
      }
      announce(local, before);
    }
  }

  private void stabilize(List<Integer> locals) {
    Map<Peer, List<Integer>> batches = new LinkedHashMap<>();
    for (int local : locals) {
      Peer successor = tables.get(local).successor().peer();
      batches.computeIfAbsent(successor, peer -> new ArrayList<>()).add(local);
    }
    batches.forEach(this::ask);
  }

  private void ask(Peer peer, List<Integer> locals) {
    List<Position> askers = locals.stream().map(local -> tables.get(local).position()).toList();
    rpc.call(
        peer,
        new Stabilize(askers),
        reply -> {
          if (reply instanceof Absent) {
            drop(peer.id());
          } else if (reply instanceof Stabilized answer
              && answer.successors().size() == locals.size()
              && !stopped) {
            for (int i = 0; i < locals.size(); i++) {
              onAnswer(locals.get(i), answer.successors().get(i));
            }
          }
        });
  }

  private void onAnswer(int local, Neighbours answer) {
    Table before = tables.get(local);
    if (answer.position().node().equals(before.successor().node())
        || answer.position().isBetween(before.position(), before.successor())) {
      tables.follow(local, answer);
      announce(local, before);
      if (answer.predecessor().isBetween(before.position(), tables.get(local).successor())) {
        ask(answer.predecessor().peer(), List.of(local));
      }
    }
  }

  private void setPredecessor(int local, Position predecessor) {
    Table before = tables.get(local);
    if (!predecessor.equals(before.predecessor())) {
      tables.set(local, before.withPredecessor(predecessor));
      announce(local, before);
    }
  }

  private void announce(int local, Table before) {
    Table after = tables.get(local);
    if (after.equals(before)) {
      return;
    }
    if (!Neighbours.of(after).equals(Neighbours.of(before))
        && !rpc.contacts().isSilent(before.predecessor().peer())) {
      rpc.tell(before.predecessor().peer(), new Nudge(after.position()));
    }
    onChange.accept(before, after);
  }
}
