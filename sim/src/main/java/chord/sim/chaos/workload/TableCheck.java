package chord.sim.chaos.workload;

import chord.core.table.Attribute.Decimal;
import chord.core.table.IndexDefinition;
import chord.core.table.ItemKey;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Described;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Page;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Unavailable;
import chord.core.table.TableOutcome.Written;
import chord.sim.chaos.fault.Plan;
import chord.sim.cluster.Cluster;
import chord.sim.cluster.TableAudit;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** The last check of tables, once the faults have stopped and the ring has healed. */
public record TableCheck(Plan plan, Cluster cluster, TableClients clients, TableRecorder recorder) {
  /** How long all schema changes and the cleaning of indexes may take, in probe timeouts. */
  private static final int SETTLING_BEATS = 800;

  /**
   * Looks at the disks before any query has run, then compares each index with a scan, and then
   * writes to each partition.
   */
  public List<String> problems(long horizon) {
    BooleanSupplier settled = () -> TableAudit.problems(cluster, horizon).isEmpty();
    if (!cluster.world().runUntil(settled, plan.beats(2), plan.beats(SETTLING_BEATS))) {
      return List.of(
          "tables have not settled: " + String.join("; ", TableAudit.problems(cluster, horizon)));
    }
    TableOutcome described = await(clients::describe);
    if (described instanceof Refused && (recorder.tableMayBeLost() || !clients.hasCreatedTable())) {
      return List.of();
    }
    TableOutcome scanned = await(done -> clients.scan(null, 1, done));
    if (!(described instanceof Described table && scanned instanceof Page all)) {
      return List.of("the table cannot be read at rest: " + described + ", " + scanned);
    }
    List<String> problems = new ArrayList<>();
    for (IndexDefinition index : table.table().indexes()) {
      for (int partition = 0; partition < TableClients.PARTITIONS; partition++) {
        Decimal value = Decimal.of(partition);
        TableOutcome outcome = await(done -> clients.query(index.name(), value, done));
        List<Found> wanted =
            all.items().stream()
                .filter(f -> TableClients.isIn(index.key(), value, f.item()))
                .toList();
        compare(index, outcome, wanted, problems);
      }
      List<Found> indexed =
          all.items().stream().filter(f -> TableClients.hasKey(index.key(), f.item())).toList();
      compare(index, await(done -> clients.scan(index.name(), 3, done)), indexed, problems);
    }
    for (int partition = 0; partition < TableClients.PARTITIONS; partition++) {
      ItemKey key = new ItemKey(Decimal.of(partition), Decimal.of(0));
      TableOutcome outcome = await(done -> clients.overwrite(key, done));
      if (!(outcome instanceof Written)) {
        problems.add(key + " cannot be written, though the faults have stopped: " + outcome);
      }
    }
    return problems;
  }

  private static void compare(
      IndexDefinition index, TableOutcome outcome, List<Found> wanted, List<String> problems) {
    if (!(outcome instanceof Page page
        && page.items().size() == wanted.size()
        && page.items().containsAll(wanted))) {
      problems.add("index " + index.name() + " gives " + outcome + ", but a scan " + wanted);
    }
  }

  private TableOutcome await(Consumer<Consumer<TableOutcome>> request) {
    return cluster
        .world()
        .await(request, plan.beats(SETTLING_BEATS))
        .orElse(new Unavailable("no answer"));
  }
}
