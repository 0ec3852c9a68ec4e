package chord.core.replication.leader.register;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.clock.RingClock.Verdict;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Selected;
import chord.core.replication.Span;
import chord.core.replication.leader.quorum.LedRange;
import chord.core.replication.leader.quorum.MemberHealth;
import chord.core.replication.leader.quorum.QuorumTracker;
import chord.core.replication.leader.quorum.Rounds;
import chord.core.rpc.AllOf;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.NavigableMap;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Reads one page of a span from a quorum. The page ends at the end of the led range, or before. */
public final class PageRead {
  private final Rounds rounds;
  private final Registers registers;
  private final MemberHealth health;
  private final Expiry expiry;
  private final Settings settings;
  private final ReadBudget budget;

  public PageRead(
      Rounds rounds,
      Registers registers,
      MemberHealth health,
      Expiry expiry,
      Settings settings,
      ReadBudget budget) {
    this.rounds = rounds;
    this.registers = registers;
    this.health = health;
    this.expiry = expiry;
    this.settings = settings;
    this.budget = budget;
  }

  /** Replies with a {@link Listing} of live records, each read linearizably, or with a refusal. */
  public void list(LedRange led, Span span, int limit, Consumer<Message> reply) {
    SizedRead sized = new SizedRead(budget, settings, led.group().members().size(), limit);
    Consumer<Message> end = sized.ending(reply);
    Consumer<Listing> listed =
        listing -> {
          sized.noteAnswer(listing.fetchedBytes());
          end.accept(SizedRead.within(limit, listing));
        };
    sized.start(() -> read(led, span, sized, listed, end), end);
  }

  /** Lists every member's keys without values, but for the tombstones that all of them hold. */
  public void listKeys(LedRange led, Span span, Consumer<Listing> then, Runnable failed) {
    List<Peer> everyone = led.group().members();
    Predicate<NewestRecord> deleted =
        row -> requireNonNull(row.record()).isGarbage() && row.holders().size() == everyone.size();
    Consumer<QuorumPage> onPage =
        page -> {
          page.rows().values().removeIf(deleted);
          then.accept(new Listing(page.records(), page.next()));
        };
    readKeys(led, span, everyone, onPage, failed);
  }

  /** Reads keys and stamps, without values, from a quorum that includes these members. */
  public void readKeys(
      LedRange led, Span span, List<Peer> including, Consumer<QuorumPage> then, Runnable failed) {
    select(led, span, 0, including, then, bytes -> failed.run(), failed);
  }

  private void read(
      LedRange led, Span span, SizedRead sized, Consumer<Listing> then, Consumer<Message> refuse) {
    Runnable failed = () -> refuse.accept(health.refusal(led.group()));
    IntConsumer tooLarge =
        bytes -> sized.retry(bytes, () -> read(led, span, sized, then, refuse), refuse);
    EmptySpans.Narrowed part = registers.emptySpans().narrow(led, span);
    Consumer<QuorumPage> onPage =
        page -> settle(led, span, page.followedBy(part.next()), then, failed);
    select(led, part.span(), sized.limit(), List.of(), onPage, tooLarge, failed);
  }

  private void select(
      LedRange led,
      Span span,
      int limit,
      List<Peer> including,
      Consumer<QuorumPage> then,
      IntConsumer tooLarge,
      Runnable failed) {
    Point last = led.range().last();
    Select select = new Select(led.term(), span.upTo(last), limit);
    QuorumTracker<Selected> tracker = QuorumTracker.quorum(led.group(), including);
    Consumer<@Nullable QuorumPage> learn = registers.emptySpans().beforeRead(led, span);
    rounds.read(
        led,
        span.low().point(),
        tracker,
        peer -> select,
        same -> {
          OptionalInt size = QuorumPage.largestOverLimit(tracker);
          QuorumPage page =
              size.isEmpty() && tracker.isReached()
                  ? QuorumPage.merge(tracker, span.order(), span.beyond(last))
                  : null;
          learn.accept(page);
          if (page != null) {
            then.accept(page);
          } else if (size.isPresent()) {
            tooLarge.accept(size.getAsInt());
          } else {
            failed.run();
          }
        });
  }

  /** Settles the keys that have an intent, may have expired, or on which no quorum agrees. */
  private void settle(
      LedRange led, Span span, QuorumPage page, Consumer<Listing> then, Runnable failed) {
    NavigableMap<Key, KeyRecord> records = new TreeMap<>(span.order());
    Set<Key> unsettled = new TreeSet<>(page.unsettled(led.group()::isQuorum));
    for (KeyRecord record : page.records()) {
      if (record.intent() != null || expiry.judge(record) != Verdict.AHEAD) {
        unsettled.add(record.key());
      } else if (!unsettled.contains(record.key())) {
        records.put(record.key(), record);
      }
    }
    AllOf.Step<Key> settle = registers.reading(led, r -> records.put(r.key(), r));
    Runnable list = () -> then.accept(listing(span, records.values(), page.next()));
    AllOf.run(List.copyOf(unsettled), settle, list, failed);
  }

  /** The union of several replies may be larger than a page, so it is cut to size again. */
  private static Listing listing(Span span, Collection<KeyRecord> records, @Nullable Key next) {
    List<KeyRecord> live = new ArrayList<>();
    long bytes = 0;
    for (KeyRecord record : records) {
      if (!span.admits(live.size(), bytes, record.weight())) {
        return new Listing(live, record.key());
      }
      if (!record.isTombstone()) {
        live.add(record);
        bytes += record.weight();
      }
    }
    return new Listing(live, next);
  }
}
