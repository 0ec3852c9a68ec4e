package chord.sim.cluster;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.node.Boot;
import chord.core.node.Node;
import chord.core.port.Archive;
import chord.core.port.Ports;
import chord.core.port.Store;
import chord.core.replication.AcceptorState;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Span;
import chord.core.replication.replica.AcceptorStates;
import chord.core.replication.replica.Records;
import chord.core.ring.state.VirtualNode;
import chord.core.rollback.UnfitStore;
import chord.sim.world.Disk;
import chord.sim.world.Host;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A disk, and the node that is running on it, if any. */
public final class Machine {
  private record Archived(Store store, Runnable onDiscard) implements Archive.Entry {
    @Override
    public void discard() {
      onDiscard.run();
    }
  }

  private final Cluster cluster;
  private final List<Disk> setAside = new ArrayList<>();
  private Disk disk;
  private String address;
  private @Nullable Host host;
  private @Nullable Node node;
  private @Nullable NodeId id;
  private Location location = Location.UNNAMED;
  private boolean departing;
  private boolean relay;

  Machine(Cluster cluster, Disk disk, String address) {
    this.cluster = cluster;
    this.disk = disk;
    this.address = address;
  }

  /** Names the zone and machine that its next processes say they are on. */
  public void locate(Location next) {
    location = next;
  }

  public Location location() {
    return location;
  }

  /** Names what it fails with if its zone does. A machine in no zone is a zone of its own. */
  public String zoneName() {
    return location.hasZone() ? "zone " + location.zone() : machineName();
  }

  /** Names the machine that it says it is on, which several simulated disks may share. */
  public String machineName() {
    return "machine "
        + location.zone()
        + "/"
        + (location.machine().isEmpty() ? address : location.machine());
  }

  /** Starts a process. The node serves once {@link #node} is not null. */
  public void start(Settings settings, List<String> seeds) {
    Host started = cluster.world().start(address);
    host = started;
    departing = false;
    relay = settings.isRelay();
    Ports ports =
        started.ports(disk.open(started), (event, subject) -> cluster.report(this, event, subject));
    Boot.Options options =
        new Boot.Options(address, seeds, OptionalInt.of(cluster.replicas()), location);
    Archive archive = archiveFor(started);
    Consumer<Boot.Result> booted = result -> onBooted(result, () -> start(settings, seeds));
    started.execute(() -> Boot.start(options, settings, ports, archive, booted));
  }

  private Archive archiveFor(Host process) {
    List<Archive.Entry> entries =
        setAside.stream()
            .<Archive.Entry>map(old -> new Archived(old.open(process), () -> setAside.remove(old)))
            .toList();
    return () -> entries;
  }

  private void onBooted(Boot.Result result, Runnable startAgain) {
    if (!(result instanceof Boot.Unfit unfit)) {
      node = ((Boot.Started) result).node();
      id = node.self().id();
      return;
    }
    cluster.report(this, unfit.verdict());
    crash(Host.Crash.PROCESS);
    if (unfit.verdict() instanceof UnfitStore.RolledBack) {
      setStoreAside();
      startAgain.run();
    }
  }

  /** Leaves the next process an empty store, and so a new id. The machine must be down. */
  public void setStoreAside() {
    setAside.add(disk);
    disk = cluster.newDisk();
    id = null;
  }

  /** Puts a snapshot in the place of the disk. The machine must be down. */
  public void restore(Disk snapshot) {
    disk = snapshot;
  }

  /**
   * A machine at a new address with a snapshot of this one's disk. It is not one of the cluster's.
   */
  public Machine copy() {
    Machine copy = new Machine(cluster, disk.snapshot(), cluster.newAddress());
    copy.id = id;
    return copy;
  }

  /** Its disk, and those with the stores that it has set aside. */
  public List<Disk> disks() {
    return Stream.concat(Stream.of(disk), setAside.stream()).toList();
  }

  int storesSetAside() {
    return setAside.size();
  }

  /** Ends the process at once, and loses what its disk had not synced. */
  public void crash(Host.Crash how) {
    if (host != null) {
      host.crash(how);
      host = null;
      node = null;
    }
  }

  /** Ends the process cleanly, as SIGTERM does. */
  public void stop(Runnable stopped) {
    departing = true;
    call(
        running ->
            running.stop(
                () -> {
                  crash(Host.Crash.PROCESS);
                  stopped.run();
                }));
  }

  /** Hands the copies over, and then takes the machine out of the cluster. */
  public void leave() {
    departing = true;
    call(
        running ->
            running.leave(
                result -> {
                  departing = result == Node.LeaveResult.RELEASED;
                  if (departing) {
                    stop(() -> cluster.remove(this));
                  }
                }));
  }

  /**
   * Runs the action on the node's loop, unless the process ends first. The node must be serving.
   */
  public void call(Consumer<Node> action) {
    Node running = requireNonNull(node, "not serving");
    requireNonNull(host).execute(() -> action.accept(running));
  }

  /** The next process will start at an address that nobody knows. */
  public void changeAddress() {
    if (host != null) {
      throw new IllegalStateException("still running at " + address);
    }
    address = cluster.newAddress();
  }

  public String address() {
    return address;
  }

  public Disk disk() {
    return disk;
  }

  /** The running process. */
  public @Nullable Host host() {
    return host;
  }

  /** The node, once it serves. */
  public @Nullable Node node() {
    return node;
  }

  /** The node's id, if it has ever served. */
  public @Nullable NodeId id() {
    return id;
  }

  public boolean is(Peer peer) {
    return peer.id().equals(id);
  }

  /** Whether its node serves, and is not on its way out. */
  public boolean isServing() {
    return node != null && !departing;
  }

  /** Whether it was last started with no positions. */
  public boolean isRelay() {
    return relay;
  }

  /** Whether the process is stopping or leaving. */
  public boolean isDeparting() {
    return host != null && departing;
  }

  /** Whether its last process ended after it was told to stop or to leave. */
  public boolean hasDeparted() {
    return host == null && departing;
  }

  /** Its node's virtual nodes; none unless it is on the ring. */
  public List<VirtualNode> vnodes() {
    return node == null ? List.of() : node.vnodes();
  }

  /** Whether its node takes itself for the point's owner. */
  public boolean owns(Point point) {
    return vnodes().stream().anyMatch(vnode -> vnode.arc().contains(point));
  }

  /** What its disk says of promises and groups. */
  public List<RangeMap.Run<AcceptorState>> acceptorStates() {
    return disk.inspect(AcceptorStates::load).within(Range.ALL);
  }

  /** Puts in the groups on its disk, where they are newer. */
  void addGroupsTo(RangeMap<Group> newest) {
    for (RangeMap.Run<AcceptorState> run : acceptorStates()) {
      Group group = run.value().group();
      if (group != null) {
        newest.update(run.range(), group::orNewer);
      }
    }
  }

  /** Every record on its disk. */
  public List<KeyRecord> records() {
    return disk.inspect(Machine::recordsIn);
  }

  /** The entries of its disk's indexes, as they are stored. */
  Map<byte[], byte[]> indexEntries() {
    return disk.contents().subMap(new byte[] {'c'}, new byte[] {'h'});
  }

  /** Makes its store one of format 5, which has no indexes. It must not be running. */
  public void loseIndexes() {
    List.copyOf(indexEntries().keySet()).forEach(disk::lose);
  }

  /** Those that would outlast a crash. */
  public List<KeyRecord> syncedRecords() {
    return disk.inspectSynced(Machine::recordsIn);
  }

  private static List<KeyRecord> recordsIn(Store.Transaction store) {
    Span all =
        Span.onwards(
            Key.firstAt(Point.ZERO),
            Span.EVERY_SPACE,
            Bytes.EMPTY,
            Integer.MAX_VALUE,
            Integer.MAX_VALUE);
    return Records.scan(store, all).records();
  }

  @Override
  public String toString() {
    return address;
  }
}
