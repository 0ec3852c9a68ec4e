package chord.sim.serializability;

import chord.sim.serializability.Access.Kind;
import chord.sim.serializability.DependencyGraph.Reason;
import chord.sim.serializability.ListTransaction.Outcome;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The writes and reads of one key, and the dependencies between transactions that they prove. */
final class KeyHistory {
  /** The source is the write whose list was read; null if the key was absent. */
  private record Read(int reader, ListTransaction transaction, @Nullable Write source) {}

  private final String key;
  private final List<Write> writes = new ArrayList<>();
  private final Map<String, Write> byElement = new HashMap<>();
  private final Map<String, Write> appendedAfter = new HashMap<>();
  private final List<Read> reads = new ArrayList<>();

  KeyHistory(String key) {
    this.key = key;
  }

  void add(Write write) {
    writes.add(write);
    for (String element : write.access.elements()) {
      if (byElement.put(element, write) != null) {
        throw new IllegalArgumentException(element + " is written to " + key + " twice");
      }
    }
  }

  /**
   * Takes in a read by a transaction that has happened, once all writes are added. Gives an anomaly
   * if no writes can have made its list.
   *
   * @param seen is told of each transaction whose write is in the list
   */
  Optional<Anomaly> read(int reader, ListTransaction transaction, Access read, IntConsumer seen) {
    List<String> list = read.elements();
    Write last = null;
    for (int i = 0; i < list.size(); i++) {
      Write write = byElement.get(list.get(i));
      if (write == null) {
        return Optional.of(new Anomaly("garbage", "nobody wrote " + list.get(i) + " to " + key));
      }
      Anomaly anomaly = check(write, list.subList(0, i + 1));
      if (anomaly != null) {
        return Optional.of(anomaly);
      }
      if (write.made == null) {
        place(write, last, list.subList(0, i + 1));
        seen.accept(write.writer);
      }
      last = write;
    }
    reads.add(new Read(reader, transaction, last));
    if (last != null && read.version() != null) {
      if (last.version != null && !last.version.equals(read.version())) {
        return Optional.of(new Anomaly("duplicate", last.access + " has two versions"));
      }
      last.version = read.version();
    }
    return Optional.empty();
  }

  /** Whether this write can have made the list, which ends in its element. */
  private @Nullable Anomaly check(Write write, List<String> list) {
    int at = list.size() - 1;
    String element = list.get(at);
    if (write.transaction.outcome() == Outcome.ABORTED) {
      return new Anomaly("G1a", "%s is from\n  %s".formatted(element, write.transaction));
    } else if (list.indexOf(element) < at) {
      return new Anomaly("duplicate", "%s is twice in %s".formatted(element, key));
    } else if (at > 0 && write.access.kind() == Kind.PUT) {
      return new Anomaly("garbage", "%s left the old list in place".formatted(write.access));
    }
    Write rival = write.made != null || at == 0 ? write : appendedAfter.get(list.get(at - 1));
    return rival == null || rival.made == null || rival.made.equals(list)
        ? null
        : new Anomaly(
            "incompatible-order", "%s began both %s and %s".formatted(key, rival.made, list));
  }

  /** An append has in effect read the list before it. */
  private void place(Write write, @Nullable Write previous, List<String> made) {
    write.made = made;
    if (write.access.kind() == Kind.APPEND) {
      reads.add(new Read(write.writer, write.transaction, previous));
    }
    if (previous != null) {
      appendedAfter.put(made.get(made.size() - 2), write);
    }
  }

  /** Adds the edges between the transactions that have happened, once all reads are taken in. */
  void addEdges(DependencyGraph graph, BitSet happened) {
    writes.forEach(this::findReplaced);
    List<Write> done = writes.stream().filter(write -> happened.get(write.writer)).toList();
    for (Write earlier : done) {
      for (Write later : done) {
        if (earlier.isOrderedBefore(later)) {
          graph.add(earlier.writer, later.writer, Reason.WW, key);
        }
      }
    }
    for (Read read : reads) {
      List<Write> sources =
          read.source() == null ? deletesSeen(read, done) : List.of(read.source());
      boolean mayBeInitial = read.source() == null && done.stream().noneMatch(w -> isOver(w, read));
      if (!mayBeInitial && sources.size() == 1 && happened.get(sources.get(0).writer)) {
        graph.add(sources.get(0).writer, read.reader(), Reason.WR, key);
      }
      for (Write write : done) {
        if (write.writer != read.reader() && allPrecede(sources, write)) {
          graph.add(read.reader(), write.writer, Reason.RW, key);
        }
      }
    }
  }

  private void findReplaced(Write write) {
    for (Access access : write.transaction.accesses()) {
      if (access.isRead() && access.key().equals(key) && !access.elements().isEmpty()) {
        write.replaced = byElement.get(access.elements().get(access.elements().size() - 1));
      }
    }
  }

  /**
   * "Absent" does not name its writer. These deletes may be it: they began in time, and had not
   * certainly been overwritten. Only what holds whichever it was becomes an edge.
   */
  private List<Write> deletesSeen(Read read, List<Write> done) {
    return writes.stream()
        .filter(write -> write.isDelete() && write.transaction.outcome() != Outcome.ABORTED)
        .filter(delete -> delete.writer != read.reader())
        .filter(delete -> !read.transaction().endsBefore(delete.transaction))
        .filter(delete -> done.stream().noneMatch(w -> delete.precedes(w) && isOver(w, read)))
        .toList();
  }

  private static boolean isOver(Write write, Read read) {
    return write.transaction.endsBefore(read.transaction());
  }

  private static boolean allPrecede(List<Write> sources, Write write) {
    for (Write source : sources) {
      if (!source.precedes(write)) {
        return false;
      }
    }
    return true;
  }
}
