package chord.sim.chaos.fault;

import chord.core.port.Message;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Loses the write that replaces a staged decision by its commit, and has its sender crash. Only a
 * recovery can then keep the transaction, which the client may have been told of. A fault at a
 * random time would seldom hit that instant.
 */
final class LostCommit {
  /** The latest record that was sent for each decision. */
  private final Map<Key, KeyRecord> decisions = new HashMap<>();

  private @Nullable Consumer<String> crash;
  private @Nullable KeyRecord lost;

  /** The next such write is lost, and {@code crash} gets the address of its sender. */
  void arm(Consumer<String> crash) {
    this.crash = crash;
  }

  void disarm() {
    crash = null;
    lost = null;
  }

  boolean loses(String from, Message message) {
    if ((crash == null && lost == null) || !(message instanceof Write write)) {
      return false;
    }
    for (Write.Entry entry : write.entries()) {
      KeyRecord record = entry.record();
      if (crash != null && record.key().space() == Key.DECISIONS && replacesStaged(record)) {
        lost = record;
        crash.accept(from);
        crash = null;
      }
      if (record.equals(lost)) {
        return true;
      }
    }
    return false;
  }

  /** Only a parallel commit gives an unfinished decision a second version that is unfinished. */
  private boolean replacesStaged(KeyRecord record) {
    KeyRecord before = decisions.put(record.key(), record);
    return before != null
        && before.isUnfinished()
        && record.isUnfinished()
        && record.version().isAfter(before.version());
  }
}
