package chord.core.replication.leader.reconfig;

import static chord.core.replication.leader.quorum.QuorumTracker.ifReached;

import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.port.Request;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Digested;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Selected;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Span;
import chord.core.replication.Stamp;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.replication.leader.register.PageRead;
import chord.core.replication.leader.register.QuorumPage;
import chord.core.replication.replica.Records;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Rule 11's copy to a newcomer, a page at a time. One member of {@code old} sends the page, and
 * enough others to make a quorum send their digests of it. The newcomer then gets it in one write.
 *
 * <p>That is rule 8's write-back for many keys at once, so only records that a majority of {@code
 * old} holds are copied. Any other needs a restamp, and a late copy of it could make it look
 * settled.
 *
 * <p>No key is locked. A write that comes in between has a higher stamp, which the newcomer keeps.
 * No tombstone is purged under a joint term, and a page that arrives after the term is refused.
 */
final class BulkCopy {
  /**
   * A page that has been copied as far as that is safe.
   *
   * @param settled whether each of its keys is on a quorum with the newcomer; if not, the span must
   *     still be swept
   * @param onAllOfNext whether every member of {@code next} is also known to hold exactly these
   *     records
   * @param next where the following page starts; null if there is none
   */
  record Copied(
      Span span,
      List<KeyRecord> records,
      boolean settled,
      boolean onAllOfNext,
      @Nullable Key next) {}

  private final LedRange led;
  private final Peer newcomer;
  private final Rounds rounds;
  private final PageRead pages;
  private final MemberHealth health;

  /** The members of {@code old}, in the order in which they are called on. */
  private final List<Peer> candidates;

  BulkCopy(LedRange led, Peer newcomer, Rounds rounds, PageRead pages, MemberHealth health) {
    this.led = led;
    this.newcomer = newcomer;
    this.rounds = rounds;
    this.pages = pages;
    this.health = health;
    this.candidates = new ArrayList<>(led.group().old());
    // This node comes first, which spares the page a hop. The member on its way out is next: if it
    // is leaving the ring, it waits only for as long as it sees its moves go on.
    candidates.sort(Comparator.comparing(peer -> peer.isAmong(led.group().next())));
    Peer nearest = health.source(candidates);
    candidates.sort(Comparator.comparing(peer -> !peer.is(nearest)));
  }

  /** Copies the first page of the span. A quorum compares it, and so do these other members. */
  void page(Span rest, List<Peer> alsoAsked, Consumer<Copied> then, Runnable failed) {
    List<Peer> asked = new ArrayList<>(List.of(newcomer));
    for (Peer peer : health.answering(candidates)) {
      if (!led.group().isQuorum(asked) || peer.isAmong(alsoAsked)) {
        asked.add(peer);
      }
    }
    if (led.group().isQuorum(asked)) {
      new PageCopy(rest, asked, then, failed).fetch(asked.get(1));
    } else {
      failed.run();
    }
  }

  private final class PageCopy {
    private final List<Peer> witnesses;
    private final boolean hasAllOfNext;
    private final Consumer<Copied> then;
    private final Runnable failed;

    private Span span;
    private List<KeyRecord> records = List.of();
    private @Nullable Key next;

    /** Those asked are the newcomer, the source, and then those that send digests. */
    PageCopy(Span rest, List<Peer> asked, Consumer<Copied> then, Runnable failed) {
      this.span = rest;
      this.witnesses = asked.subList(2, asked.size());
      this.hasAllOfNext = Group.areAllAmong(led.group().next(), asked);
      this.then = then;
      this.failed = failed;
    }

    void fetch(Peer source) {
      select(source, ReadBudget.NO_LIMIT, this::onFetched);
    }

    private void onFetched(Scanned page) {
      records = page.records();
      next = page.next();
      if (next != null && span.after(next) == null) {
        failed.run(); // It is no page of this span.
        return;
      }
      span = next == null ? span : span.before(next);
      if (witnesses.isEmpty()) {
        onAgreed();
      } else {
        ask(witnesses, new Digest(led.term(), span), this::onDigests);
      }
    }

    private void onDigests(List<Digested> digests) {
      Point hash = Records.hash(records);
      if (digests.stream().allMatch(its -> its.next() == null && its.hash().equals(hash))) {
        onAgreed();
      } else {
        pages.readKeys(led, span, List.of(), this::onDisputed, failed);
      }
    }

    /** The newcomer has the writes since the joint install, and what an earlier try has copied. */
    private void onAgreed() {
      select(newcomer, 0, this::writeWhatIsLacking);
    }

    private void writeWhatIsLacking(Scanned held) {
      Map<Key, Stamp> unmatched = new HashMap<>();
      held.records().forEach(record -> unmatched.put(record.key(), record.stamp()));
      List<KeyRecord> lacking = new ArrayList<>(records.size());
      for (KeyRecord record : records) {
        Stamp its = unmatched.get(record.key());
        if (its == null || record.stamp().isAfter(its)) {
          lacking.add(record);
        }
        if (its != null && !its.isAfter(record.stamp())) {
          unmatched.remove(record.key());
        }
      }
      // What is left is newer than the page, and may be half-written.
      write(lacking, unmatched.isEmpty() && held.next() == null);
    }

    /** One write in flight is enough to spoil a digest, so most records can still go in bulk. */
    private void onDisputed(QuorumPage page) {
      List<Peer> old = led.group().old();
      write(
          records.stream().filter(record -> Group.isMajority(old, page.holdersOf(record))).toList(),
          false);
    }

    private void write(List<KeyRecord> agreed, boolean settled) {
      Copied copied = new Copied(span, records, settled, settled && hasAllOfNext, next);
      Runnable done = () -> then.accept(copied);
      if (agreed.isEmpty()) {
        done.run();
        return;
      }
      Write write =
          new Write(agreed.stream().map(record -> new Write.Entry(led.term(), record)).toList());
      rounds.change(
          led, span.low(), QuorumTracker.all(List.of(newcomer)), write, ifReached(done, failed));
    }

    private void select(Peer from, int limit, Consumer<Scanned> onPage) {
      Consumer<List<Selected>> onReply =
          replies -> {
            if (replies.get(0) instanceof Scanned page) {
              onPage.accept(page);
            } else {
              failed.run();
            }
          };
      ask(List.of(from), new Select(led.term(), span, limit), onReply);
    }

    /** A member that fails goes to the back, so that the next try does without it if it can. */
    private <R extends Message> void ask(
        List<Peer> peers, Request<R> request, Consumer<List<R>> onReplies) {
      QuorumTracker<R> tracker = QuorumTracker.all(peers);
      Runnable onFailure =
          () -> {
            candidates.sort(Comparator.comparing(peer -> peer.isAmong(tracker.absent())));
            failed.run();
          };
      rounds.read(
          led,
          span.low().point(),
          tracker,
          peer -> request,
          ifReached(() -> onReplies.accept(tracker.replies()), onFailure));
    }
  }
}
