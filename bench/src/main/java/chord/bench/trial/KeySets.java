package chord.bench.trial;

import static chord.bench.cluster.Loads.fill;

import chord.bench.cluster.Client;
import chord.bench.report.Workload.Traffic;
import chord.load.Dataset;
import chord.load.Distribution;
import chord.load.LoadOperation;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntSupplier;

/** The plain keys of a trial: a set for each size of value, written when first asked for. */
final class KeySets {
  static final Traffic USUAL = new Traffic(true, 64, 10_000, 100);

  private final Client client;
  private final Map<Integer, Dataset> filled = new HashMap<>();

  KeySets(Client client) {
    this.client = client;
  }

  Dataset usual() throws IOException, InterruptedException {
    return dataFor(USUAL);
  }

  LoadOperation requests(Traffic traffic) throws IOException, InterruptedException {
    Dataset data = dataFor(traffic.valueSize() == USUAL.valueSize() ? USUAL : traffic);
    IntSupplier keys = Distribution.UNIFORM.over(traffic.keys());
    return traffic.puts()
        ? n -> client.put(data.key(keys.getAsInt()), data.value())
        : n -> client.get(data.key(keys.getAsInt()));
  }

  /** Puts, gets and the client's other requests, in turn. */
  LoadOperation mixed() throws IOException, InterruptedException {
    Dataset data = dataFor(USUAL);
    IntSupplier keys = Distribution.UNIFORM.over(USUAL.keys());
    List<LoadOperation> kinds = new ArrayList<>(client.others().values());
    kinds.add(n -> client.put(data.key(keys.getAsInt()), data.value()));
    kinds.add(n -> client.get(data.key(keys.getAsInt())));
    return n -> kinds.get((int) (n % kinds.size())).start(n);
  }

  private Dataset dataFor(Traffic traffic) throws IOException, InterruptedException {
    Dataset known = filled.get(traffic.valueSize());
    if (known != null) {
      return known;
    }
    Dataset data = new Dataset("bench/" + traffic.valueSize() + "/", traffic.valueSize());
    fill(traffic.keys(), traffic.inFlight(), n -> client.put(data.key(n), data.value()));
    filled.put(traffic.valueSize(), data);
    return data;
  }
}
