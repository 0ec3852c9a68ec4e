package chord.core.node;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.port.Archive;
import chord.core.port.Event;
import chord.core.port.Ports;
import chord.core.rpc.Charter;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stores that this node had under earlier ids, until they were found rolled back or damaged.
 * They show the way back into the ring, and are kept until it has all its copies without them.
 */
final class SetAsideStores {
  record Former(Archive.Entry entry, StoredNode node) {}

  private final List<Former> stores;

  private SetAsideStores(List<Former> stores) {
    this.stores = stores;
  }

  /** With an empty archive, {@code done} runs inline. */
  static void load(Archive archive, Consumer<SetAsideStores> done) {
    loadRest(archive.entries(), new ArrayList<>(), done);
  }

  private static void loadRest(
      List<Archive.Entry> entries, List<Former> loaded, Consumer<SetAsideStores> done) {
    if (loaded.size() == entries.size()) {
      done.accept(new SetAsideStores(loaded));
      return;
    }
    Archive.Entry next = entries.get(loaded.size());
    next.store()
        .submit(
            StoredNode::load,
            node -> {
              loaded.add(new Former(next, node));
              loadRest(entries, loaded, done);
            });
  }

  boolean isEmpty() {
    return stores.isEmpty();
  }

  /** The latest of them that can still tell which ring it was in. */
  @Nullable StoredNode latestMember() {
    return stores.stream()
        .map(Former::node)
        .filter(node -> node.charter() != null)
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  /** Where their peers were. Ids would not do, since those peers may have new ones too. */
  List<String> peerAddresses() {
    return stores.stream()
        .flatMap(former -> former.node().acquaintances().stream())
        .map(Peer::address)
        .distinct()
        .toList();
  }

  /**
   * Surveys the ring now and then, and discards the stores once that shows them to be of no use.
   */
  void discardWhenReplaced(Node node, Ports ports, Settings settings) {
    if (stores.isEmpty()) {
      return;
    }
    Consumer<Health> decide =
        health -> {
          if (hasAllCopies(health, node.charter())) {
            ports.events().report(Event.STORE_DISCARDED, stores.size());
            stores.forEach(former -> former.entry().discard());
            stores.clear();
          }
          discardWhenReplaced(node, ports, settings);
        };
    ports.scheduler().after(settings.reportEvery(), () -> node.survey(decide));
  }

  /**
   * A ring that is healthy has as many copies as it has nodes for, which may be fewer than it had.
   */
  private boolean hasAllCopies(Health health, Charter charter) {
    long nodes = health.members().stream().filter(member -> member.positions() > 0).count();
    return health.isHealthy() && nodes >= Math.min(charter.replicas(), copiesBefore(charter));
  }

  private int copiesBefore(Charter charter) {
    StoredNode latest = latestMember();
    return latest == null ? charter.replicas() : latest.pledges().largestGroup();
  }
}
