package chord.core.table.leader;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Scheduler;
import chord.core.table.leader.TableCommand.EntryVersion;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Collects for a moment the entries whose items are in place, and tells each owner of its own in
 * one command. A report that is lost or goes to the wrong node only has its entry checked.
 */
final class VerifiedReports {

  private final Scheduler scheduler;
  private final Settings settings;
  private final Function<Point, @Nullable Peer> knownOwner;
  private final Consumer<TableCommand> send;
  private final Map<NodeId, List<EntryVersion>> unsent = new LinkedHashMap<>();
  private boolean sendDue;

  VerifiedReports(
      Scheduler scheduler,
      Settings settings,
      Function<Point, @Nullable Peer> knownOwner,
      Consumer<TableCommand> send) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.knownOwner = knownOwner;
    this.send = send;
  }

  void add(EntryVersion entry) {
    Peer owner = knownOwner.apply(entry.key().point());
    if (owner == null) {
      send(List.of(entry));
      return;
    }
    List<EntryVersion> batch = unsent.computeIfAbsent(owner.id(), id -> new ArrayList<>());
    batch.add(entry);
    if (batch.size() >= Math.min(TableCommand.MarkVerified.MOST_ENTRIES, Pacing.width(settings))) {
      unsent.remove(owner.id());
      send(batch);
    } else if (!sendDue) {
      sendDue = true;
      scheduler.after(settings.moment(), this::sendAll);
    }
  }

  private void sendAll() {
    sendDue = false;
    unsent.values().forEach(this::send);
    unsent.clear();
  }

  private void send(List<EntryVersion> batch) {
    EntryVersion first = batch.get(0);
    List<EntryVersion> others = List.copyOf(batch.subList(1, batch.size()));
    send.accept(new TableCommand.MarkVerified(first.key(), first.version(), others));
  }
}
