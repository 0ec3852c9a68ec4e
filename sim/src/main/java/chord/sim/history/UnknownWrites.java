package chord.sim.history;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The writes with unknown outcomes that have started and could still make a difference. */
final class UnknownWrites {
  /** By the value tested, then by the value written. Those in one list are interchangeable. */
  private final Map<Integer, Map<Integer, List<Step>>> alike = new LinkedHashMap<>();

  private final Map<Integer, Step> bySlot = new HashMap<>();

  void add(Step write) {
    bySlot.put(write.slot, write);
    alike
        .computeIfAbsent(write.tests, value -> new LinkedHashMap<>())
        .computeIfAbsent(write.writes, value -> new ArrayList<>())
        .add(write);
  }

  void remove(Step write) {
    bySlot.remove(write.slot);
    Map<Integer, List<Step>> byWritten = testing(write.tests);
    byWritten.computeIfPresent(
        write.writes, (value, writes) -> writes.remove(write) && writes.isEmpty() ? null : writes);
    if (byWritten.isEmpty()) {
      alike.remove(write.tests);
    }
  }

  /** One of each kind that could take effect in the state. */
  List<Step> possibleIn(State state) {
    List<Step> possible = new ArrayList<>();
    for (int tested : testsPassedBy(state.value())) {
      for (List<Step> writes : testing(tested).values()) {
        writes.stream()
            .filter(write -> !state.spent().get(write.slot))
            .findFirst()
            .ifPresent(possible::add);
      }
    }
    return possible;
  }

  boolean anyExpects(int value) {
    return alike.containsKey(value) || (value != Step.ABSENT && alike.containsKey(Step.PRESENT));
  }

  List<Step> expecting(int value) {
    return testing(value).values().stream().flatMap(List::stream).toList();
  }

  List<Step> in(BitSet slots) {
    return slots.stream().filter(bySlot::containsKey).mapToObj(bySlot::get).toList();
  }

  private static int[] testsPassedBy(int value) {
    return value == Step.ABSENT
        ? new int[] {value, Step.ANY}
        : new int[] {value, Step.ANY, Step.PRESENT};
  }

  private Map<Integer, List<Step>> testing(int value) {
    return alike.getOrDefault(value, Map.of());
  }
}
