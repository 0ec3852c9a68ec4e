package chord.sim.history;

import chord.sim.history.Frontier.Overflow;
import com.fasterxml.jackson.databind.node.TextNode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One sweep through a key's history, carrying every state that some valid order could have reached
 * (Lowe's just-in-time linearization, "Testing for Linearizability", 2017).
 *
 * <p>Any valid order can be rearranged so that a read comes as early as it can, and a write as late
 * as it can: when it ends, or right before an operation that needs it. Only such orders are tried.
 * So an unknown write that nobody saw costs nothing, and time grows with the history's length.
 */
final class Search {
  static final int MAX_STATES = 100_000;

  private final List<Step> byStart;
  private final int width;
  private final Overflow overflow;
  private final List<Step> open = new ArrayList<>();
  private final UnknownWrites unknown = new UnknownWrites();
  private final BitSet slots = new BitSet();
  private final Map<Integer, Integer> writersLeft = new HashMap<>();
  private List<State> states = List.of(State.INITIAL);

  /** The operations are sorted by start. */
  Search(List<Operation> operations, int width, Overflow overflow) {
    this.byStart = Step.of(operations);
    this.width = width;
    this.overflow = overflow;
    byStart.forEach(step -> writersLeft.merge(step.writes, 1, Integer::sum));
  }

  /** The first operation that ends with no place in any order. */
  Optional<Operation> findCulprit() {
    List<Step> byEnd =
        byStart.stream()
            .filter(step -> !step.isUnknown())
            .sorted(Comparator.comparingLong(step -> step.operation.end()))
            .toList();
    int started = 0;
    for (Step ending : byEnd) {
      long now = ending.operation.end();
      while (started < byStart.size() && byStart.get(started).operation.start() <= now) {
        start(byStart.get(started++));
      }
      List<State> reached = statesThatPlace(ending);
      if (reached.isEmpty()) {
        return Optional.of(ending.operation);
      }
      end(ending, reached);
    }
    return Optional.empty();
  }

  private void start(Step step) {
    // Unknown writes pile up. Leaving the first word to the others keeps most sets short.
    step.slot = slots.nextClearBit(step.isUnknown() ? Long.SIZE : 0);
    slots.set(step.slot);
    if (step.isUnknown()) {
      unknown.add(step);
    } else {
      open.add(step);
    }
  }

  private List<State> statesThatPlace(Step ending) {
    Frontier seen = new Frontier(width, overflow);
    Deque<State> queue = new ArrayDeque<>();
    states.forEach(state -> queue.add(withReadsPlaced(state)));
    int visited = 0;
    while (!queue.isEmpty()) {
      State state = seen.add(queue.poll());
      if (state != null && !isFinal(ending, state)) {
        if (++visited > MAX_STATES) {
          throw tooConcurrent(ending.operation);
        }
        for (Step write : possibleWrites(state)) {
          if (write.equals(ending) || isNeeded(write, state)) {
            queue.add(after(write, state));
          }
        }
      }
    }
    return seen.states().stream().filter(state -> state.placed().get(ending.slot)).toList();
  }

  /** Whether the step is in a place from which it cannot move. */
  private static boolean isFinal(Step step, State state) {
    return (step.isRead() ? state.placed() : state.spent()).get(step.slot);
  }

  private List<Step> possibleWrites(State state) {
    List<Step> writes = new ArrayList<>();
    for (Step step : open) {
      if (!step.isRead() && !isFinal(step, state) && step.passesOn(state.value())) {
        writes.add(step);
      }
    }
    writes.addAll(unknown.possibleIn(state));
    return writes;
  }

  private boolean isNeeded(Step write, State state) {
    if (!write.isBlind() && !write.isUnknown()) {
      return true;
    }
    for (Step step : open) {
      if (!step.isBlind()
          && !state.placed().get(step.slot)
          && (step.passesOn(write.writes) || unknown.anyExpects(write.writes))) {
        return true;
      }
    }
    return false;
  }

  private State after(Step write, State state) {
    BitSet placed = (BitSet) state.placed().clone();
    for (Step step : open) {
      if (step.equals(write) || (step.isBlind() && write.isBlind())) {
        placed.set(step.slot);
      }
    }
    BitSet spent = (BitSet) state.spent().clone();
    spent.set(write.slot);
    return withReadsPlaced(new State(write.writes, placed, spent));
  }

  private State withReadsPlaced(State state) {
    BitSet placed = (BitSet) state.placed().clone();
    for (Step step : open) {
      if (step.isRead() && step.passesOn(state.value())) {
        placed.set(step.slot);
      }
    }
    return new State(state.value(), placed, state.spent());
  }

  /** Closes the step, and with it the unknown writes that can have no further effect. */
  private void end(Step ending, List<State> reached) {
    BitSet closed = new BitSet();
    open.remove(ending);
    close(ending, closed);
    BitSet spentInAll = (BitSet) slots.clone();
    reached.forEach(state -> spentInAll.and(state.spent()));
    unknown.in(spentInAll).forEach(write -> close(write, closed));
    for (State before : states) {
      int value = before.value();
      if (unknown.anyExpects(value)
          && writersLeft.getOrDefault(value, 0) == 0
          && reached.stream().noneMatch(state -> state.value() == value)) {
        unknown.expecting(value).forEach(write -> close(write, closed));
      }
    }
    slots.andNot(closed);
    Frontier rest = new Frontier(width, overflow);
    reached.forEach(state -> rest.add(state.without(closed)));
    states = rest.states();
  }

  private void close(Step step, BitSet closed) {
    closed.set(step.slot);
    writersLeft.merge(step.writes, -1, Integer::sum);
    if (step.isUnknown()) {
      unknown.remove(step);
    }
  }

  private static RuntimeException tooConcurrent(Operation at) {
    return new Linearizability.TooConcurrentException(
        "too many operations on key %s overlap at time %d: more than %d orders are possible"
            .formatted(TextNode.valueOf(at.key()), at.end(), MAX_STATES));
  }
}
