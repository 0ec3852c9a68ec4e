package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.port.Message;
import chord.core.port.Scheduler;
import chord.core.port.Store;
import chord.core.port.Store.Transaction;
import chord.core.replication.AcceptorState;
import chord.core.replication.Allowance;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.NameSpan;
import chord.core.replication.NodeStatus;
import chord.core.replication.OwnerMessage;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Busy;
import chord.core.replication.ReplicaMessage.Clear;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Peek;
import chord.core.replication.ReplicaMessage.PeekSpan;
import chord.core.replication.ReplicaMessage.Prepare;
import chord.core.replication.ReplicaMessage.Present;
import chord.core.replication.ReplicaMessage.Probe;
import chord.core.replication.ReplicaMessage.Promised;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Refused;
import chord.core.replication.ReplicaMessage.Release;
import chord.core.replication.ReplicaMessage.Remove;
import chord.core.replication.ReplicaMessage.RollCall;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.SelectDue;
import chord.core.replication.ReplicaMessage.SelectNames;
import chord.core.replication.ReplicaMessage.Unindexed;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Span;
import chord.core.replication.StoredRecord;
import chord.core.replication.Term;
import chord.core.rpc.DispatchTable;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Ack;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/**
 * A Paxos acceptor that also stores records. Rule 4: it reads and writes them only at exactly the
 * installed term.
 *
 * <p>Each request is judged against the acceptor states at once, on the event loop, and then
 * becomes one store transaction. The store keeps their order, so a request sees all that was
 * admitted before it, and its answer leaves only when all of that is on disk.
 */
public final class Replica {
  /** The body of a store transaction, which returns the answer. */
  private interface Work extends Function<Transaction, Message> {}

  /** Judges a request on the event loop, and returns what is left for the store. */
  private interface Judge<M> {
    Work judge(Replica replica, Peer from, M request);
  }

  /** A replica serves several leaders, so it admits this many times one leader's limits. */
  private static final int LEADERS = 4;

  /** Writing this many bytes keeps a replica about as busy as one more request does. */
  private static final int BYTES_PER_REQUEST = 8 << 10;

  private static final DispatchTable.Handler<Replica, Read> READ =
      stored(Replica::read, Read::limit);

  private static final DispatchTable<Replica> HANDLERS =
      DispatchTable.<Replica>of(ReplicaMessage.class)
          .answer(RollCall.class, Replica::rollCall)
          .answer(Confirm.class, Replica::confirm)
          .on(
              Probe.class,
              (replica, from, probe, reply) -> replica.preVote.onProbe(from, probe, reply))
          .on(Prepare.class, stored(Replica::promise, prepare -> 0))
          .on(Install.class, stored(Replica::install, install -> 0))
          .on(Clear.class, stored(Replica::clear, clear -> 0))
          .on(Release.class, stored(Replica::release, release -> 0))
          .on(Write.class, stored(Replica::write, Write::weight))
          .on(Remove.class, stored(Replica::remove, Remove::weight))
          .on(Read.class, READ)
          .on(Peek.class, stored(Replica::peek, Peek::limit))
          .on(PeekSpan.class, stored(Replica::peekSpan, PeekSpan::limit))
          .on(Select.class, stored(Replica::select, Select::weight))
          .on(SelectNames.class, stored(Replica::selectNames, select -> select.span().bytes()))
          .on(SelectDue.class, stored(Replica::selectDue, select -> NameSpan.MOST_BYTES))
          .on(Digest.class, stored(Replica::digest, digest -> digest.span().bytes()))
          .build();

  private final Rpc rpc;
  private final Store store;
  private final AcceptorStates acceptorStates;
  private final Supplier<NodeStatus> status;
  private final Settings settings;
  private final PreVote preVote;
  private final Records records;
  private final Indexes indexes;
  private final IndexChores chores;
  private final IndexedScans scans;
  private final Indexer indexer;
  private final KeyCounter counter;
  private final Allowance allowance;

  /** No request is charged more than one leader's share, so none needs the replica to itself. */
  private final long leaderBytes;

  private long moveSteps;

  public Replica(
      Rpc rpc,
      Store store,
      Scheduler scheduler,
      Settings settings,
      AcceptorStates acceptorStates,
      Supplier<NodeStatus> status) {
    this.rpc = rpc;
    this.store = store;
    this.acceptorStates = acceptorStates;
    this.status = status;
    this.preVote = new PreVote(rpc, acceptorStates);
    this.allowance =
        new Allowance(LEADERS * settings.requestLimit(), LEADERS * settings.byteLimit());
    Segments segments = new Segments(settings);
    this.settings = settings;
    this.indexes = new Indexes(settings);
    this.chores = new IndexChores(indexes, settings);
    this.scans = new IndexedScans(settings, chores, segments::keys);
    this.indexer = new Indexer(store, scheduler, settings, chores);
    this.records = new Records(settings, segments, indexes);
    this.counter = new KeyCounter(rpc, store, scheduler, settings, acceptorStates, segments);
    this.leaderBytes = settings.byteLimit();
    rpc.serve(HANDLERS, this);
  }

  public KeyCounter counter() {
    return counter;
  }

  /** Serves a read of this node's own leader, which needs no call. The reply may come inline. */
  public void readLocally(Read read, Consumer<Message> reply) {
    READ.handle(this, rpc.self(), read, reply);
  }

  /** Whether it is still building the indexes of a store of an older format. */
  public boolean isIndexing() {
    return indexer.isBuilding();
  }

  /** How many requests are waiting for the store. */
  public int requestsInFlight() {
    return allowance.requests();
  }

  /** Grows for as long as moves that involve this replica make progress. */
  public long moveSteps() {
    return moveSteps;
  }

  /** A handler that goes to the store, and is charged for the bytes that it may write or read. */
  private static <M> DispatchTable.Handler<Replica, M> stored(
      Judge<M> judge, ToIntFunction<M> weigh) {
    return (replica, from, request, reply) -> {
      int weight = (int) Math.min(weigh.applyAsInt(request), replica.leaderBytes);
      if (!replica.allowance.take(weight)) {
        reply.accept(new Busy());
        return;
      }
      replica.counter.noteRequests(
          request instanceof Write write ? write.entries().size() + weight / BYTES_PER_REQUEST : 1);
      replica.store.submit(
          judge.judge(replica, from, request),
          answer -> {
            replica.allowance.giveBack(weight);
            reply.accept(answer);
          });
    };
  }

  private Message rollCall(Peer from, RollCall call) {
    return new Present(status.get(), store.isFull(), rpc.replicas().get());
  }

  /**
   * An ack says only that no higher ballot is promised. No crash undoes that, so no sync is due.
   */
  private Message confirm(Peer from, Confirm confirm) {
    counter.noteRequests(1);
    for (Run<Term> run : confirm.terms()) {
      if (!acceptorStates.serves(run.range(), run.value())) {
        return new Refused(acceptorStates.around(run.range()));
      }
    }
    return new Ack();
  }

  private Work read(Peer from, Read read) {
    Key key = read.key();
    return at(read.term(), Range.of(key.point()), store -> records.read(store, key, read.limit()));
  }

  private Work remove(Peer from, Remove remove) {
    for (KeyRecord record : remove.records()) {
      Range range = Range.of(record.key().point());
      if (!acceptorStates.serves(range, remove.term())) {
        return refuse(range);
      }
    }
    return acked(store -> records.remove(store, remove.records()));
  }

  private Work select(Peer from, Select select) {
    Span span = select.span();
    notePage(span);
    return at(select.term(), span.range(), new Selection(span, select.limit(), scans)::from);
  }

  private Work selectNames(Peer from, SelectNames select) {
    for (Run<Term> run : select.terms()) {
      if (!acceptorStates.serves(run.range(), run.value())) {
        return refuse(run.range());
      }
    }
    List<Range> ranges = select.terms().stream().map(Run::range).toList();
    return indexed(new NameSelection(select.span(), ranges, settings)::from);
  }

  private Work selectDue(Peer from, SelectDue select) {
    return at(
        select.term(), select.range(), indexed(new DueSelection(select, indexes, settings)::from));
  }

  private Work indexed(Work work) {
    return store -> chores.isBuilt() ? work.apply(store) : new Unindexed();
  }

  private Work digest(Peer from, Digest digest) {
    Span span = digest.span();
    notePage(span);
    return at(digest.term(), span.range(), store -> Records.digest(store, span));
  }

  private void notePage(Span span) {
    if (span.space() == Span.EVERY_SPACE && acceptorStates.isMoving(span.low().point())) {
      moveSteps++;
    }
  }

  private Work peek(Peer from, Peek peek) {
    return atAnyTerm(peek.key().point(), store -> records.read(store, peek.key(), peek.limit()));
  }

  private Work peekSpan(Peer from, PeekSpan peek) {
    Point point = peek.span().low().point();
    return atAnyTerm(point, new Selection(peek.span().upTo(point), peek.limit())::from);
  }

  private Work write(Peer from, Write write) {
    if (store.isFull()) {
      rpc.tell(from, new OwnerMessage.NoRoom());
    }
    List<StoredRecord> newest = new ArrayList<>(write.entries().size());
    List<StoredRecord> others = new ArrayList<>();
    for (Write.Entry entry : write.entries()) {
      StoredRecord record = entry.stored();
      Point point = record.point();
      if (!acceptorStates.serves(Range.of(point), entry.term())) {
        return refuse(Range.of(point)); // A bound that was raised in vain is still a bound.
      }
      (acceptorStates.stampBounds().raise(point, record.stamp()) ? newest : others).add(record);
    }
    return acked(store -> records.write(store, newest, others));
  }

  /** A node on its way out takes on nothing new, so once it holds nothing it is free to go. */
  private Work install(Peer from, Install install) {
    Range range = install.range();
    boolean mayHold =
        status.get() == NodeStatus.ACTIVE || acceptorStates.includes(range, rpc.self());
    return mayHold && acceptorStates.admits(range, install.group())
        ? acked(acceptorStates.install(range, install.group(), from))
        : refuse(range);
  }

  private Work clear(Peer from, Clear clear) {
    return status.get() == NodeStatus.ACTIVE
        ? vacate(from, clear.range(), clear.group())
        : store -> new Refused(List.of());
  }

  private Work release(Peer from, Release release) {
    moveSteps++;
    return vacate(from, release.range(), release.group());
  }

  private Work promise(Peer from, Prepare prepare) {
    Range range = prepare.range();
    if (!acceptorStates.admits(range, prepare.ballot())) {
      return refuse(range);
    }
    counter.noteChange();
    Consumer<Transaction> save = acceptorStates.promise(range, prepare.ballot(), from);
    List<Run<AcceptorState>> promised = acceptorStates.within(range);
    return store -> {
      boolean mayHoldIntents = Records.hasHeldIntents(store);
      save.accept(store);
      return new Promised(promised, mayHoldIntents);
    };
  }

  private Work vacate(Peer from, Range range, Group group) {
    if (group.includes(rpc.self()) || !acceptorStates.admits(range, group)) {
      return refuse(range);
    }
    indexer.noteDrop();
    return acked(
        acceptorStates
            .install(range, group, from)
            .andThen(store -> chores.noteDrop(store, range))
            .andThen(store -> records.drop(store, range)));
  }

  private Work at(Term term, Range range, Work work) {
    return acceptorStates.serves(range, term) ? work : refuse(range);
  }

  private Work atAnyTerm(Point point, Work work) {
    return acceptorStates.hasFullCopy(point, rpc.self()) ? work : refuse(Range.of(point));
  }

  private Work refuse(Range range) {
    List<Run<AcceptorState>> reasons = acceptorStates.around(range);
    return store -> new Refused(reasons);
  }

  /** Makes a change, and acknowledges it. */
  private Work acked(Consumer<Transaction> work) {
    counter.noteChange();
    return store -> {
      work.accept(store);
      return new Ack();
    };
  }
}
