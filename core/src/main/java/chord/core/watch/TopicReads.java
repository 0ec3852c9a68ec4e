package chord.core.watch;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.port.Message;
import chord.core.replication.Allowance;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Found;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.CommandOutcome.NotFound;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.TooLarge;
import chord.core.replication.Span;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.Collation;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommandOutcome.Outdated;
import chord.core.table.leader.TableLeader;
import chord.core.watch.WatchMessage.Oversized;
import chord.core.watch.WatchMessage.Page;
import chord.core.watch.WatchMessage.Read;
import chord.core.watch.WatchMessage.Unread;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads pages of topics for their subscribers, and puts them into the feeds.
 *
 * <p>A read is linearizable, but a write may be established between its instant and its end. So the
 * records that were announced meanwhile take the place of those that it found. A page may still be
 * ahead by a write that a quorum has stored and not yet acknowledged; but that is then the key's
 * next announcement.
 */
final class TopicReads {
  /** Small enough for a client's stream to take a whole page. */
  private static final int PAGE_BYTES = 256 << 10;

  private static final String BUSY = "the key's leader is overloaded";

  private final Settings settings;
  private final LeaderApi leaderApi;
  private final TableLeader tables;
  private final Topics topics;
  private final Allowance allowance;

  TopicReads(Settings settings, LeaderApi leaderApi, TableLeader tables, Topics topics) {
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.tables = tables;
    this.topics = topics;
    this.allowance = new Allowance(settings);
  }

  void start(OutgoingFeed feed, Read order) {
    Subscriber subscriber = feed.subscribers().get(order.subscription());
    if (subscriber == null) {
      feed.add(new Unread(order.read(), "the key is changing its leader"));
      return;
    }
    Topic topic = subscriber.topic;
    Key key = topic.key();
    Bytes from = Collections.min(List.of(order.from().sortKey(), Collation.END));
    Reading reading = new Reading(subscriber, order.read(), key.withSortKey(from));
    Consumer<Message> reply = allowance.admit(topic.weight() + settings.smallRead(), reading::end);
    if (reply == null) {
      feed.add(new Unread(order.read(), BUSY));
      return;
    }
    if (key.space() != Key.PLAIN) {
      reply = tables.ifStillServed(topic.table(), TableKeys.keyspaceOf(key), key, reply);
    }
    subscriber.reads.add(reading);
    leaderApi.noteRequest();
    int limit = Math.max(1, order.limit());
    if (topic.partition()) {
      leaderApi.list(pageFrom(reading.from), limit, reply);
    } else {
      leaderApi.get(key, limit, reply);
    }
  }

  private Span pageFrom(Key low) {
    Key high = low.withSortKey(Collation.END);
    return new Span(low, high, low.space(), low.name(), false, settings.pageRecords(), pageBytes());
  }

  private int pageBytes() {
    return Math.min(PAGE_BYTES, settings.pageBytes());
  }

  /** One read, and the announcements that have come since it began. */
  private final class Reading implements Consumer<KeyRecord> {
    private final Subscriber subscriber;
    private final long number;
    private final Key from;
    private final NavigableMap<Key, KeyRecord> announced = new TreeMap<>();
    private long announcedBytes;

    /** The lowest key whose announcement did not fit. The page ends there at the latest. */
    private @Nullable Key cut;

    Reading(Subscriber subscriber, long number, Key from) {
      this.subscriber = subscriber;
      this.number = number;
      this.from = from;
    }

    @Override
    public void accept(KeyRecord record) {
      if (record.key().compareTo(from) >= 0 && isBeforeCut(record.key())) {
        KeyRecord replaced = announced.put(record.key(), record);
        announcedBytes += record.weight() - (replaced == null ? 0 : replaced.weight());
      }
      while (announced.size() > 1 && announcedBytes > pageBytes()) {
        KeyRecord last = announced.pollLastEntry().getValue();
        announcedBytes -= last.weight();
        cut = last.key();
      }
    }

    private boolean isBeforeCut(Key key) {
      return cut == null || key.compareTo(cut) < 0;
    }

    void end(Message answer) {
      subscriber.reads.remove(this);
      Key key = subscriber.topic.key();
      if (answer instanceof Outdated) {
        topics.drop(subscriber);
      }
      if (!subscriber.isLive() || answer instanceof CommandOutcome.Overloaded) {
        fail(BUSY);
      } else if (answer instanceof Found found) {
        send(List.of(KeyRecord.of(key, found.version(), found.value())), null);
      } else if (answer instanceof NotFound) {
        send(List.of(), null);
      } else if (answer instanceof Listing listing) {
        send(listing.records(), listing.next());
      } else if (answer instanceof TooLarge large) {
        subscriber.feed.add(new Oversized(number, large.bytes()));
      } else {
        fail(answer instanceof CommandOutcome.Unavailable why ? why.reason() : Topics.NO_QUORUM);
      }
    }

    private void send(List<KeyRecord> found, @Nullable Key unread) {
      Key next = unread != null && isBeforeCut(unread) ? unread : cut;
      found.forEach(record -> announced.putIfAbsent(record.key(), record));
      List<KeyRecord> records =
          List.copyOf((next == null ? announced : announced.headMap(next)).values());
      long weight = records.stream().mapToLong(KeyRecord::weight).sum();
      if (!records.stream().allMatch(topics::noteDeadline)) {
        fail(Topics.NO_ROOM);
      } else if (!subscriber.feed.offer(new Page(number, records, next), weight)) {
        fail(BUSY);
      }
    }

    private void fail(String reason) {
      subscriber.feed.add(new Unread(number, reason));
    }
  }
}
