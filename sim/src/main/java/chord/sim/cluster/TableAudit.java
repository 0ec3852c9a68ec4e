package chord.sim.cluster;

import static java.util.Objects.requireNonNull;

import chord.core.node.StoredRecoveries;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.table.Attribute;
import chord.core.table.ItemDeadline;
import chord.core.table.format.Definition;
import chord.core.table.format.DefinitionFormat;
import chord.core.table.format.EntryValue;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** Looks at what tables have left on the disks of a ring at rest. */
public final class TableAudit {
  private TableAudit() {}

  /**
   * What is wrong, if anything. Beyond {@link Audit}: no schema change is unfinished, nothing is
   * left of what was dropped, each item has the deadline that its table calls for, and each index
   * has exactly the entries that the items need, each with its item's deadline. The horizon is as
   * for {@link Audit}.
   */
  public static List<String> problems(Cluster cluster, long horizon) {
    List<String> problems = new ArrayList<>(Audit.problems(cluster, horizon));
    if (!problems.isEmpty()) {
      return problems;
    }
    Map<Key, KeyRecord> records = new TreeMap<>();
    cluster.machines().forEach(m -> m.records().forEach(r -> records.put(r.key(), r)));
    Map<Key, Long> needed = new TreeMap<>();
    int floor =
        cluster.machines().stream()
            .mapToInt(m -> m.disk().inspect(StoredRecoveries::load).floor())
            .max()
            .orElse(0);
    for (KeyRecord record : records.values()) {
      if (record.key().space() == TableKeys.DEFINITIONS) {
        Definition definition =
            DefinitionFormat.decode(
                    TableKeys.tableOf(record.key()), requireNonNull(record.value()).bytes())
                .asOf(floor);
        definition.keyspaces().stream()
            .filter(keyspace -> keyspace.state() != Keyspace.State.READY)
            .forEach(keyspace -> problems.add(definition.name() + " is not done with " + keyspace));
        records.values().forEach(other -> need(definition, other, needed));
        // A recovery may have lost a change of the ttl attribute that the items have followed.
        if (floor == 0
            && !records.values().stream().allMatch(r -> hasItsDeadline(definition, r, cluster))) {
          problems.add("an item of " + definition.name() + " has the wrong deadline");
        }
      }
    }
    for (Key key : records.keySet()) {
      Long deadline = needed.remove(key);
      if (deadline != null
          && key.space() == TableKeys.ENTRIES
          && EntryValue.of(requireNonNull(requireNonNull(records.get(key)).value())).itemExpiresAt()
              != deadline) {
        problems.add("an entry does not have its item's deadline at " + key.point());
      } else if (deadline == null
          && (key.space() == TableKeys.ITEMS || key.space() == TableKeys.ENTRIES)) {
        problems.add(
            (key.space() == TableKeys.ITEMS ? "an item" : "an entry")
                + " is left at "
                + key.point());
      }
    }
    needed.keySet().forEach(key -> problems.add("an entry is missing at " + key.point()));
    return problems;
  }

  private static boolean hasItsDeadline(Definition definition, KeyRecord record, Cluster cluster) {
    Keyspace items = definition.items();
    if (items == null
        || record.key().space() != TableKeys.ITEMS
        || TableKeys.keyspaceOf(record.key()) != items.id()) {
      return true;
    }
    String attribute = items.ttl().attribute();
    Attribute value =
        attribute == null ? null : requireNonNull(ItemFormat.item(record)).get(attribute);
    long now = cluster.world().wallMillis();
    return requireNonNull(record.value()).expiresAt()
        == ItemDeadline.of(value, time -> time <= now);
  }

  private static void need(Definition definition, KeyRecord record, Map<Key, Long> needed) {
    Key key = record.key();
    Keyspace items = definition.items();
    if (items != null
        && key.space() == TableKeys.ITEMS
        && TableKeys.keyspaceOf(key) == items.id()) {
      long deadline = requireNonNull(record.value()).expiresAt();
      needed.put(key, deadline);
      definition.indexes().stream()
          .map(index -> TableKeys.entry(index, key, ItemFormat.item(record)))
          .filter(Objects::nonNull)
          .forEach(entry -> needed.put(entry, deadline));
    }
  }
}
