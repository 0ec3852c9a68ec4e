package chord.core.node;

import chord.core.Settings;
import chord.core.ap.ApLayer;
import chord.core.id.Location;
import chord.core.id.Peer;
import chord.core.id.Range;
import chord.core.port.Archive;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.replica.Records;
import chord.core.rpc.RingConfig;
import chord.core.rpc.Rpc;
import chord.core.shared.SharedCopy;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The stores that this node had under earlier ids, until they were found rolled back or damaged.
 * They name the ring and the peers to rejoin, and a recovery can read their records. They are kept
 * until the ring has all its copies without them.
 */
final class SetAsideStores {
  private record Former(Archive.Entry entry, StoredNode node) {}

  private final List<Former> stores = new ArrayList<>();
  private boolean kept;
  private boolean missed;
  private int storesWithHints;

  /** Reads each store of the archive in turn. With none, {@code done} runs inline. */
  void load(List<Archive.Entry> entries, Runnable done) {
    if (stores.size() == entries.size()) {
      done.run();
      return;
    }
    Archive.Entry next = entries.get(stores.size());
    Consumer<StoredNode> keep = node -> stores.add(new Former(next, node));
    next.store().submit(StoredNode::load, keep.andThen(node -> load(entries, done)));
  }

  boolean isEmpty() {
    return stores.isEmpty();
  }

  /** Whether they are left for the operator to delete. */
  boolean areKept() {
    return kept;
  }

  /** The latest of them that can still tell which ring it was in. */
  @Nullable StoredNode latestMember() {
    return stores.stream()
        .map(Former::node)
        .filter(node -> node.ringConfig() != null)
        .reduce((earlier, later) -> later)
        .orElse(null);
  }

  /** Their copies of this ring's shared records. */
  List<SharedCopy> shared(RingConfig ringConfig) {
    return stores.stream()
        .map(Former::node)
        .filter(node -> ringConfig.equals(node.ringConfig()))
        .flatMap(node -> node.shared().stream())
        .toList();
  }

  /** Has the layer take over their hints. No store is discarded before it has. */
  void passHintsTo(ApLayer layer, RingConfig ringConfig) {
    for (Former former : stores) {
      RingConfig its = former.node().ringConfig();
      if (its == null || its.equals(ringConfig)) {
        storesWithHints++;
        layer.adoptHints(former.entry().store(), () -> storesWithHints--);
      }
    }
  }

  /** What a recovery needs to know of them. */
  List<NodeMessage.SetAside> describe(Peer keeper) {
    List<NodeMessage.SetAside> offered = new ArrayList<>();
    for (int index = 0; index < stores.size(); index++) {
      StoredNode node = stores.get(index).node();
      NodeIdentity identity = node.identity();
      Peer former = identity == null ? null : identity.at(keeper.address(), Location.UNNAMED);
      offered.add(new NodeMessage.SetAside(index, former, highestBallot(node)));
    }
    return offered;
  }

  /** This node under its earlier ids, at this address, and the peers that it knew then. */
  List<Peer> knownPeers(String address) {
    List<Peer> known = new ArrayList<>(formerSelves(address));
    stores.forEach(former -> known.addAll(former.node().bootstrapPeers()));
    return known;
  }

  List<Peer> formerSelves(String address) {
    return stores.stream()
        .map(former -> former.node().identity())
        .filter(Objects::nonNull)
        .map(identity -> identity.at(address, Location.UNNAMED))
        .toList();
  }

  void scan(NodeMessage.ScanSetAside request, Consumer<Message> reply) {
    if (request.index() < 0 || request.index() >= stores.size()) {
      reply.accept(new Scanned(List.of(), null));
      return;
    }
    Store store = stores.get(request.index()).entry().store();
    store.submit(records -> Records.scan(records, request.span()), reply::accept);
  }

  private static int highestBallot(StoredNode node) {
    return node.acceptorStates().within(Range.ALL).stream()
        .mapToInt(run -> run.value().promise().number())
        .reduce(node.recoveries().floor(), Math::max);
  }

  /** Where their peers were. Ids would not do, since those peers may have new ones too. */
  List<String> peerAddresses() {
    return stores.stream()
        .flatMap(former -> former.node().bootstrapPeers().stream())
        .map(Peer::address)
        .toList();
  }

  /** Surveys the ring now and then, and discards the stores once it has all its copies. */
  void discardWhenReplaced(Node node, Rpc rpc, Ports ports, Settings settings) {
    if (stores.isEmpty()) {
      return;
    }
    Consumer<Health> decide =
        health -> {
          if (health.service() == Health.Service.MAJORITY_LOST && !missed) {
            missed = true;
            ports.events().report(Event.STORE_MISSED, stores.size());
          }
          if (storesWithHints > 0 || !hasAllCopies(health)) {
            discardWhenReplaced(node, rpc, ports, settings);
          } else if (wasRescuedSince(rpc.recoveries().state().floor())) {
            kept = true;
            ports.events().report(Event.STORE_KEPT, stores.size());
          } else {
            ports.events().report(Event.STORE_DISCARDED, stores.size());
            stores.forEach(former -> former.entry().discard());
            stores.clear();
          }
        };
    ports.scheduler().after(settings.reportEvery(), () -> node.survey(decide));
  }

  /** Health is not enough: a ring that has shrunk is healthy with fewer copies than before. */
  private boolean hasAllCopies(Health health) {
    StoredNode latest = latestMember();
    int before = latest == null ? health.replicas() : latest.acceptorStates().largestGroup();
    long nodes = health.members().stream().filter(member -> member.positions() > 0).count();
    return health.isHealthy() && nodes >= Math.min(health.replicas(), before);
  }

  /** A rescued ring is healthy, but these stores may hold the last copy of some keys. */
  private boolean wasRescuedSince(int floor) {
    return stores.stream().anyMatch(former -> floor > former.node().recoveries().floor());
  }
}
