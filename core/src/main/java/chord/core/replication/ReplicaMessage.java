package chord.core.replication;

import chord.core.id.Bytes;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.rpc.RpcMessage.Ack;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a leader says to a replica, and what it answers. Any request may be {@link Refused}, or find
 * the replica {@link Busy}. A term carries its leader's ballot.
 */
public sealed interface ReplicaMessage extends Message {
  @Override
  default boolean isVote() {
    return !(this instanceof RollCall);
  }

  /** Asks for the node's status. */
  record RollCall() implements ReplicaMessage, Request<Present> {}

  /** Answers a roll call, and says whether the store is too full for more values. */
  record Present(NodeStatus status, boolean full, int replicas) implements ReplicaMessage {}

  /** The pre-vote: asks for acceptor states, and to have their leaders yield. Changes nothing. */
  record Probe(Range range) implements ReplicaMessage, Request<Probed> {}

  /** Answers a probe. The rival is a leader within the replica's reach that did not yield. */
  record Probed(List<Run<AcceptorState>> acceptorStates, @Nullable Peer rival)
      implements ReplicaMessage {}

  /** Asks for a promise: Paxos's phase 1. */
  record Prepare(Range range, Ballot ballot) implements ReplicaMessage, Request<Promised> {}

  /**
   * The range's acceptor states once promised, and whether the store has ever held an intent or a
   * decision.
   */
  record Promised(List<Run<AcceptorState>> acceptorStates, boolean mayHoldIntents)
      implements ReplicaMessage {}

  /** Installs a group: Paxos's phase 2. */
  record Install(Range range, Group group) implements ReplicaMessage, Request<Ack> {}

  /** Has a newcomer install a group that it is not in, and drop the range's records. */
  record Clear(Range range, Group group) implements ReplicaMessage, Request<Ack> {}

  /**
   * Has a former member do what a {@link Clear} asks. Unlike that, it is welcome at a node that is
   * leaving.
   */
  record Release(Range range, Group group) implements ReplicaMessage, Request<Ack> {}

  /** Reads a record. A value of more bytes than the limit comes back empty. */
  record Read(Term term, Key key, int limit) implements ReplicaMessage, Request<Held> {}

  /** Acked if each of these ranges would be served at its term. */
  record Confirm(List<Run<Term>> terms) implements ReplicaMessage, Request<Ack> {}

  /** Reads a record at any term, if the replica holds the key's range. */
  record Peek(Key key, int limit) implements ReplicaMessage, Request<Held> {}

  /** Like a {@link Select} of the span's first point, at any term. */
  record PeekSpan(Span span, int limit) implements ReplicaMessage, Request<Selected> {}

  /** The replica's record, if it has one, and the size of its value if that was left out. */
  record Held(@Nullable KeyRecord record, int omittedBytes) implements ReplicaMessage {
    public boolean whole() {
      return omittedBytes == 0;
    }
  }

  /** Stores each record unless one with a higher stamp is there, or refuses them all. */
  record Write(List<Entry> entries) implements ReplicaMessage, Request<Ack> {
    /** A record, and the term at which it is written. */
    public record Entry(Term term, StoredRecord stored) {
      public Entry(Term term, KeyRecord record) {
        this(term, StoredRecord.of(record));
      }

      /** Decodes it anew at each call. */
      public KeyRecord record() {
        return stored.decode();
      }
    }

    public static Write of(Term term, KeyRecord record) {
      return new Write(List.of(new Entry(term, record)));
    }

    public int weight() {
      int weight = 0;
      for (int i = 0; i < entries.size(); i++) {
        weight += entries.get(i).stored().weight();
      }
      return weight;
    }

    /** A refusal is taken as proof that the write did not land, so no copy may land instead. */
    @Override
    public boolean isAtMostOnce() {
      return true;
    }
  }

  /** Removes each of these records if it is still there with its stamp, or refuses them all. */
  record Remove(Term term, List<KeyRecord> records) implements ReplicaMessage, Request<Ack> {
    public int weight() {
      return records.stream().mapToInt(KeyRecord::weight).sum();
    }
  }

  /**
   * Reads a page of a span.
   *
   * @param limit the most bytes that the page may weigh; 0 for a page whose values come back empty
   */
  record Select(Term term, Span span, int limit) implements ReplicaMessage, Request<Selected> {
    public boolean withValues() {
      return limit > 0;
    }

    /** The most bytes that the replica may have to read for it. */
    public int weight() {
      return withValues() && limit != ReadBudget.NO_LIMIT ? limit : span.bytes();
    }
  }

  /** The answer to a {@link Select}. */
  sealed interface Selected extends ReplicaMessage {}

  /** The answer would have this many bytes, which is over the request's limit. Nothing changed. */
  record TooLarge(int bytes) implements Selected {}

  /** A page, and the first key left out of it; null if it reaches the span's end. */
  record Scanned(List<KeyRecord> records, @Nullable Key next) implements Selected {}

  /** Reads a page of plain keys by name, without values, from each of these ranges at its term. */
  record SelectNames(List<Run<Term>> terms, NameSpan span)
      implements ReplicaMessage, Request<FromIndex> {}

  /**
   * Reads a page of the range's records whose deadlines are not after {@code now}, without values.
   *
   * @param from empty at first, and then the least {@code next} of the last page's answers
   */
  record SelectDue(Term term, Range range, long now, boolean withTombstones, Bytes from)
      implements ReplicaMessage, Request<FromIndex> {}

  /** The answer to a request that needs an index. */
  sealed interface FromIndex extends ReplicaMessage {}

  /** A page, tombstones too, and the last name that it covers; null if it covers all. */
  record Named(List<KeyRecord> records, @Nullable Bytes through) implements FromIndex {}

  /**
   * A page, and where the next starts; null at the end.
   *
   * @param nextDeadline no other record that the page has covered is due before this; {@link
   *     Value#FOREVER} if none ever is
   */
  record Due(List<KeyRecord> records, @Nullable Bytes next, long nextDeadline)
      implements FromIndex {}

  /** The replica is still building its indexes. */
  record Unindexed() implements FromIndex {}

  /** Asks for the summary of a page. */
  record Digest(Term term, Span span) implements ReplicaMessage, Request<Digested> {}

  /**
   * A hash of a page's keys and stamps, its records that need upkeep, and the first key left out of
   * it.
   */
  record Digested(Point hash, List<KeyRecord> upkeep, @Nullable Key next)
      implements ReplicaMessage {}

  /** Nothing changed, because of these acceptor states. */
  record Refused(List<Run<AcceptorState>> acceptorStates) implements ReplicaMessage {}

  /** Nothing changed, because too much is waiting for the disk. */
  record Busy() implements ReplicaMessage {}
}
