package chord.core.node;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Store.Transaction;
import chord.core.replication.replica.Pledges;
import chord.core.replication.replica.StoreFormat;
import chord.core.ring.Acquaintances;
import chord.core.ring.Indices;
import chord.core.rpc.Charter;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Welcome;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.UUID;
import java.util.function.Consumer;

/** Starts a node: reads its store, founds a ring or is let into one, and takes its positions. */
public final class Boot {
  /**
   * How to start.
   *
   * @param address where other nodes reach this one
   * @param seeds addresses of nodes to join through. With none, a new store founds a ring.
   * @param replicas the copies of each key that the operator expects, if any was named
   */
  public record Options(String address, List<String> seeds, OptionalInt replicas) {}

  /** How a start ended. */
  public sealed interface Result {}

  /** The node is on the ring, and serves. */
  public record Started(Node node) implements Result {}

  /** The ring keeps another number of copies than the operator expects. The node did not join. */
  public record WrongReplicas(int expected, int actual) implements Result {}

  /** A relay was given no seeds, and its store knows of no other node. It did not start. */
  public record NothingToJoin() implements Result {}

  private record Stored(
      Identity identity,
      Pledges pledges,
      List<Peer> acquaintances,
      List<NodeId> barred,
      List<Integer> indices) {}

  public static final int DEFAULT_REPLICAS = 3;
  private static final byte[] ACQUAINTANCES = {StoreFormat.ACQUAINTANCES};
  private static final int GREETINGS_BEFORE_NOTICE = 20;

  private final Options options;
  private final Settings settings;
  private final Ports ports;
  private final Stored stored;
  private final Consumer<Result> done;
  private final Rpc rpc;
  private boolean welcomed;

  private Boot(
      Options options, Settings settings, Ports ports, Stored stored, Consumer<Result> done) {
    this.options = options;
    this.settings = settings;
    this.ports = ports;
    this.stored = stored;
    this.done = done;
    Identity identity = stored.identity();
    this.rpc =
        new Rpc(new Peer(identity.id(), options.address(), identity.generation()), settings, ports);
  }

  /** Call on the loop. A newcomer keeps trying its seeds, so {@code done} may never run. */
  public static void start(Options options, Settings settings, Ports ports, Consumer<Result> done) {
    NodeId idIfNew = new NodeId(ports.random().nextLong());
    ports
        .store()
        .submit(
            store -> open(store, idIfNew),
            stored -> new Boot(options, settings, ports, stored, done).begin());
  }

  private static Stored open(Transaction store, NodeId idIfNew) {
    Identity last =
        Objects.requireNonNullElse(Identity.load(store), new Identity(idIfNew, 0, null));
    Pledges pledges = Pledges.load(store);
    byte[] peers = store.get(ACQUAINTANCES);
    List<NodeId> barred = Bars.load(store);
    List<Integer> indices = last.charter() == null ? List.of() : StoredIndices.load(store);
    Identity identity = new Identity(last.id(), last.generation() + 1, last.charter());
    identity.save(store);
    return new Stored(
        identity,
        pledges,
        peers == null ? List.of() : StoreFormat.readPeers(ByteBuffer.wrap(peers)),
        barred,
        indices);
  }

  private void begin() {
    rpc.contacts().bar(stored.barred());
    Charter charter = stored.identity().charter();
    if (settings.isRelay() && options.seeds().isEmpty() && stored.acquaintances().isEmpty()) {
      done.accept(new NothingToJoin());
    } else if (charter != null) {
      if (isAsExpected(charter)) {
        run(charter, stored.acquaintances(), false);
      }
    } else if (options.seeds().isEmpty()) {
      found();
    } else {
      greetSeeds(1);
    }
  }

  private void found() {
    UUID ring = new UUID(ports.random().nextLong(), ports.random().nextLong());
    Charter charter = new Charter(ring, options.replicas().orElse(DEFAULT_REPLICAS));
    enrol(
        charter,
        stored.pledges().found(rpc.self()),
        () -> {
          ports.events().report(Event.FOUNDED, charter);
          run(charter, List.of(), false);
        });
  }

  private void greetSeeds(int attempt) {
    if (welcomed) {
      return;
    }
    if (attempt == GREETINGS_BEFORE_NOTICE) {
      ports.events().report(Event.WAITING_FOR_SEEDS, options.seeds());
    }
    options.seeds().forEach(seed -> rpc.greet(seed, this::onGreeted));
    int next = Math.min(attempt, GREETINGS_BEFORE_NOTICE) + 1;
    ports.scheduler().after(settings.probeTimeout().dividedBy(4), () -> greetSeeds(next));
  }

  private void onGreeted(Message reply) {
    if (!welcomed && reply instanceof Welcome welcome) {
      welcomed = true;
      if (isAsExpected(welcome.charter())) {
        List<Peer> seed = List.of(welcome.peer());
        rpc.contacts().bar(welcome.barred());
        Consumer<Transaction> known =
            remember(seed).andThen(store -> Bars.save(store, welcome.barred()));
        enrol(welcome.charter(), known, () -> run(welcome.charter(), seed, true));
      }
    }
  }

  private boolean isAsExpected(Charter charter) {
    int expected = options.replicas().orElse(charter.replicas());
    if (expected != charter.replicas()) {
      done.accept(new WrongReplicas(expected, charter.replicas()));
    }
    return expected == charter.replicas();
  }

  /** Stores the ring's name and whatever comes with it, in one step. */
  private void enrol(Charter charter, Consumer<Transaction> alongside, Runnable then) {
    Identity member = new Identity(rpc.self().id(), rpc.self().generation(), charter);
    save(
        alongside.andThen(member::save).andThen(store -> StoredIndices.save(store, List.of())),
        then);
  }

  private void run(Charter charter, List<Peer> known, boolean newcomer) {
    rpc.belongTo(charter);
    Acquaintances acquaintances =
        new Acquaintances(rpc, options.seeds(), known, peers -> save(remember(peers), () -> {}));
    Indices indices =
        new Indices(
            stored.indices(),
            (chosen, saved) -> save(store -> StoredIndices.save(store, chosen), saved));
    Node node = new Node(rpc, ports, settings, acquaintances, indices, stored.pledges());
    node.join(newcomer, () -> done.accept(new Started(node)));
  }

  private static Consumer<Transaction> remember(List<Peer> peers) {
    return store -> store.put(ACQUAINTANCES, StoreFormat.peers(peers));
  }

  private void save(Consumer<Transaction> work, Runnable then) {
    ports
        .store()
        .submit(
            store -> {
              work.accept(store);
              return true;
            },
            saved -> then.run());
  }
}
