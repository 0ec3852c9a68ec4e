package chord.core.watch;

import chord.core.Settings;
import chord.core.clock.RingClock;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Scheduler;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.leader.LeaderApi;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableLeader;
import chord.core.watch.WatchMessage.Changed;
import chord.core.watch.WatchMessage.Dropped;
import chord.core.watch.WatchMessage.Lost;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;

/**
 * Who subscribes to what at this leader. It announces each record that reaches a quorum.
 *
 * <p>A subscription lasts no longer than the ballot under which it began, so it either hears of
 * every change or is told that it is lost. A deposed leader may not know that it is, so the terms
 * of the ranges with subscribers are confirmed once every probe timeout.
 */
final class Topics {
  static final String NO_ROOM = "the key's leader has no room for more watches";
  static final String NO_QUORUM = "too few of the key's copies answer";

  private static final String NEW_LEADER = "the key is changing its leader";

  private final Scheduler scheduler;
  private final Settings settings;
  private final LeaderApi leaderApi;
  private final Room room;
  private final Deadlines deadlines;

  /** No list is empty. */
  private final NavigableMap<Key, List<Subscriber>> byKey = new TreeMap<>();

  private int subscriptions;
  private boolean confirming;

  Topics(
      Scheduler scheduler,
      Settings settings,
      RingClock clock,
      LeaderApi leaderApi,
      TableLeader tables) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.leaderApi = leaderApi;
    this.room = new Room(settings);
    this.deadlines = new Deadlines(scheduler, settings, clock, leaderApi, room);
    leaderApi.onEstablished(this::announce);
    leaderApi.onLoss(range -> lose(range, NEW_LEADER));
    tables.onClosing(this::onClosing);
  }

  int subscriptions() {
    return subscriptions;
  }

  long bytes() {
    return room.used();
  }

  void subscribe(OutgoingFeed feed, long number, Topic topic) {
    Subscriber subscriber = new Subscriber(feed, number, topic);
    Point point = topic.key().point();
    if (!leaderApi.leads(point)) {
      NotLeader refusal = leaderApi.notLeader(point);
      feed.add(
          new Lost(number, refusal.leader(), refusal.missing().isEmpty() ? NEW_LEADER : NO_QUORUM));
    } else if (feed.subscribers().containsKey(number) || !room.take(subscriber.weight())) {
      feed.add(new Lost(number, null, NO_ROOM));
    } else {
      feed.subscribers().put(number, subscriber);
      byKey.computeIfAbsent(topic.key(), same -> new ArrayList<>(1)).add(subscriber);
      subscriptions++;
      keepConfirming();
    }
  }

  /** Ends a subscription with no word to its node. False if it had ended already. */
  boolean remove(Subscriber subscriber) {
    if (!subscriber.feed.subscribers().remove(subscriber.number, subscriber)) {
      return false;
    }
    Key key = subscriber.topic.key();
    byKey.computeIfPresent(
        key, (same, all) -> all.remove(subscriber) && all.isEmpty() ? null : all);
    subscriptions--;
    room.giveBack(subscriber.weight());
    if (!byKey.containsKey(key)) {
      deadlines.forgetWithin(subscriber.topic, due -> subscribersOf(due).isEmpty());
    }
    return true;
  }

  void lose(Subscriber subscriber, String reason) {
    if (remove(subscriber)) {
      subscriber.feed.add(new Lost(subscriber.number, null, reason));
    }
  }

  void drop(Subscriber subscriber) {
    if (remove(subscriber)) {
      subscriber.feed.add(new Dropped(subscriber.number));
    }
  }

  /** Has a record that a subscriber is to be told of expire on time. False if there is no room. */
  boolean noteDeadline(KeyRecord record) {
    return deadlines.note(record);
  }

  private void announce(KeyRecord record) {
    if (byKey.isEmpty()) {
      return;
    }
    List<Subscriber> subscribers = subscribersOf(record.key());
    boolean timed = subscribers.isEmpty() || deadlines.note(record);
    for (Subscriber subscriber : subscribers) {
      subscriber.reads.forEach(read -> read.accept(record));
      if (!timed) {
        lose(subscriber, NO_ROOM);
      } else if (!subscriber.feed.offer(new Changed(subscriber.number, record), record.weight())) {
        lose(subscriber, "the node has fallen behind the key's leader");
      }
    }
  }

  /** Those of the key itself, and those of its partition. */
  private List<Subscriber> subscribersOf(Key key) {
    List<Subscriber> found = new ArrayList<>(byKey.getOrDefault(key, List.of()));
    if (key.sortKey().size() > 0) {
      found.addAll(byKey.getOrDefault(key.withSortKey(Bytes.EMPTY), List.of()));
    }
    return found;
  }

  private List<Subscriber> subscribersIn(Range range) {
    return byKey
        .subMap(Key.firstAt(range.first()), true, Key.afterAllAt(range.last()), true)
        .values()
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private void lose(Range range, String reason) {
    if (!byKey.isEmpty()) {
      subscribersIn(range).forEach(subscriber -> lose(subscriber, reason));
    }
  }

  private void onClosing(long keyspace) {
    for (Subscriber subscriber : subscribersIn(Range.ALL)) {
      Key key = subscriber.topic.key();
      if (key.space() == TableKeys.ITEMS && TableKeys.keyspaceOf(key) == keyspace) {
        drop(subscriber);
      }
    }
  }

  private void keepConfirming() {
    if (!confirming && !byKey.isEmpty()) {
      confirming = true;
      scheduler.after(settings.probeTimeout(), this::confirm);
    }
  }

  /** Goes from range to range, so the cost does not grow with the number of subscriptions. */
  private void confirm() {
    Set<Range> unconfirmed = new LinkedHashSet<>();
    Key key = byKey.ceilingKey(Key.firstAt(Point.ZERO));
    while (key != null) {
      Range led = leaderApi.ledAround(key.point());
      Range range = led == null ? Range.of(key.point()) : led;
      unconfirmed.add(range);
      leaderApi.confirm(key.point(), confirmed -> unconfirmed.remove(range), () -> {});
      Point last = range.last();
      key = last.equals(Point.MAX) ? null : byKey.ceilingKey(Key.firstAt(last.next()));
    }
    // A round that no member answers takes longer than this to fail.
    scheduler.after(
        settings.probeTimeout().multipliedBy(2),
        () -> unconfirmed.forEach(range -> lose(range, NO_QUORUM)));
    confirming = false;
    keepConfirming();
  }
}
