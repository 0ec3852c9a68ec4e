package chord.sim.replay;

import chord.sim.replay.Recording.Held;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Turns repeated accounts of what is true now into the time in which each fact held. */
final class FactLog<T> {
  /** For each subject, its present facts and since when they hold. */
  private final Map<Integer, Map<T, Long>> open = new TreeMap<>();

  private final List<Held<T>> closed = new ArrayList<>();
  private int size;

  /** Replaces all that was true of a subject, such as one node. */
  void update(int subject, Collection<T> facts, long now) {
    Map<T, Long> before = open.getOrDefault(subject, new LinkedHashMap<>());
    Map<T, Long> after = new LinkedHashMap<>();
    for (T fact : facts) {
      after.put(fact, before.getOrDefault(fact, now));
    }
    size += after.size() - before.size();
    before.forEach(
        (fact, since) -> {
          if (since < now && !after.containsKey(fact)) {
            closed.add(new Held<>(since, now, fact));
            size++;
          }
        });
    open.put(subject, after);
  }

  /** How many facts there are, past and present. */
  int size() {
    return size;
  }

  /** Every fact. The present ones hold up to and including the end. */
  List<Held<T>> upTo(long end) {
    List<Held<T>> all = new ArrayList<>(closed);
    for (Map<T, Long> facts : open.values()) {
      facts.forEach((fact, since) -> all.add(new Held<>(since, end + 1, fact)));
    }
    return all;
  }
}
