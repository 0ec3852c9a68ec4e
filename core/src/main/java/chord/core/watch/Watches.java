package chord.core.watch;

import chord.core.Settings;
import chord.core.port.Scheduler;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.ring.Locator;
import chord.core.rpc.Rpc;
import chord.core.table.Attribute;
import chord.core.table.ItemSize;
import chord.core.table.KeySchema;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.eval.Checks;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.Definitions;
import chord.core.watch.WatchTarget.OfItems;
import org.jspecify.annotations.Nullable;

/** Starts the watches of a node's clients, and holds what they share. */
final class Watches {
  private final Scheduler scheduler;
  private final Settings settings;
  private final Definitions definitions;
  private final Room room;
  private final Window window;
  private final Subscriptions subscriptions;
  private int open;
  private long changes;
  private long reads;

  Watches(
      Rpc rpc, Scheduler scheduler, Settings settings, Locator locator, Definitions definitions) {
    this.scheduler = scheduler;
    this.settings = settings;
    this.definitions = definitions;
    this.room = new Room(settings);
    this.window = new Window(scheduler, settings);
    this.subscriptions = new Subscriptions(rpc, scheduler, settings, locator, window);
  }

  /** With a reason why the node is closed, the watch ends at once. */
  Watch start(WatchTarget target, Watcher watcher, @Nullable String whyClosed) {
    open++;
    Watch watch = new Watch(this, watcher, settings.smallRead(), () -> open--);
    scheduler.execute(
        () -> {
          if (whyClosed != null) {
            watch.end(new TableOutcome.Unavailable(whyClosed));
          } else if (!watch.hasEnded() && watch.admit()) {
            resolve(watch, target);
          }
        });
    return watch;
  }

  WatchLoad load(Publisher publisher) {
    long bytes = room.used() + publisher.bytes();
    return new WatchLoad(open, publisher.subscriptions(), bytes, changes, reads);
  }

  Room room() {
    return room;
  }

  Window window() {
    return window;
  }

  Subscriptions subscriptions() {
    return subscriptions;
  }

  void countChange() {
    changes++;
  }

  void countRead() {
    reads++;
  }

  private void resolve(Watch watch, WatchTarget target) {
    if (target instanceof WatchTarget.OfKey plain) {
      Topic topic = new Topic("", plain.key(), false);
      watch.follow(topic, new View(topic, null, null), 0);
      return;
    }
    OfItems items = (OfItems) target;
    Refused badName = Checks.of(new TableRequest.DescribeTable(items.table())).refusal();
    Definition cached = definitions.cached(items.table());
    if (badName != null) {
      watch.end(badName);
    } else if (!items.key().values().stream().allMatch(Watches::fitsSomeTable)) {
      String rule = "a key's value must be a number, or a string or binary of at most %s bytes";
      watch.end(new Refused(Reason.INVALID, rule.formatted(TableLimits.PARTITION_KEY_BYTES)));
    } else if (cached != null && cached.serves(items.tableId())) {
      follow(watch, items, cached);
    } else {
      load(watch, items, 0);
    }
  }

  /** Tested at once, since a watch keeps its key, uncharged, while it waits for the definition. */
  private static boolean fitsSomeTable(Attribute value) {
    return KeySchema.Type.of(value) != null
        && ItemSize.of(value) <= TableLimits.PARTITION_KEY_BYTES;
  }

  /** A cached definition will not do for a new watch, which would end if it were out of date. */
  private void load(Watch watch, OfItems target, int failures) {
    watch.await(
        window.add(
            failures,
            0,
            done ->
                definitions.load(
                    target.table(),
                    fresh -> {
                      done.run();
                      follow(watch, target, fresh);
                    },
                    failure -> {
                      done.run();
                      watch.onObstacle(
                          failure instanceof CommandOutcome.Unavailable unavailable
                              ? unavailable.reason()
                              : "the table's definition could not be read");
                      load(watch, target, failures + 1);
                    })));
  }

  private void follow(Watch watch, OfItems target, Definition definition) {
    Keyspace items = definition.isOpen() ? definition.items() : null;
    if (target.tableId() != 0 && (items == null || items.id() != target.tableId())) {
      watch.end(Watch.dropped(target.table()));
    } else if (items == null) {
      watch.end(Refusals.unknownTable(target.table()));
    } else if (!watch.hasEnded()) {
      follow(watch, target, items);
    }
  }

  private void follow(Watch watch, OfItems target, Keyspace items) {
    KeySchema.Part sort = target.key().sort() == null ? items.key().sort() : null;
    Refused fault =
        sort == null
            ? Refusals.ofKey(items, target.key())
            : Refusals.ofKeyValue(items, items.key().partition(), target.key().partition());
    if (fault != null) {
      watch.end(fault);
      return;
    }
    Key key = TableKeys.item(items, target.key());
    Topic topic = new Topic(target.table(), key, sort != null);
    watch.follow(
        topic, new View(topic, target.key(), sort == null ? null : sort.attribute()), items.id());
  }
}
