package chord.bench.report;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The measurements of all rounds so far, by store, workload and metric. */
public final class Figures {
  /** One figure over the rounds. A gap that never ended is infinite. */
  record Spread(double median, double least, double most) {}

  private record Key(ComparedStore store, Workload workload, Metric metric) {}

  private final Map<Key, List<Double>> samples = new HashMap<>();
  public final Map<ComparedStore, String> versions = new LinkedHashMap<>();
  public final List<String> findings = new ArrayList<>();
  public final List<String> problems = new ArrayList<>();

  public void add(ComparedStore store, Workload workload, Metric metric, double value) {
    samples.computeIfAbsent(new Key(store, workload, metric), key -> new ArrayList<>()).add(value);
  }

  Optional<Spread> of(ComparedStore store, Workload workload, Metric metric) {
    return Optional.ofNullable(samples.get(new Key(store, workload, metric))).map(Figures::spread);
  }

  Optional<Double> median(ComparedStore store, Workload workload, Metric metric) {
    return of(store, workload, metric).map(Spread::median);
  }

  /** The workloads for which any store has this metric. */
  List<Workload> workloadsWith(Metric metric) {
    return Arrays.stream(Workload.values())
        .filter(
            w -> Arrays.stream(ComparedStore.values()).anyMatch(s -> of(s, w, metric).isPresent()))
        .toList();
  }

  private static Spread spread(List<Double> values) {
    List<Double> sorted = values.stream().sorted().toList();
    int last = sorted.size() - 1;
    double median = (sorted.get(last / 2) + sorted.get((last + 1) / 2)) / 2;
    return new Spread(median, sorted.get(0), sorted.get(last));
  }
}
