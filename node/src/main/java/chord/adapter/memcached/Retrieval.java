package chord.adapter.memcached;

import chord.adapter.memcached.Request.Tells;
import chord.adapter.memcached.Stats.Counter;
import chord.core.id.Bytes;
import chord.core.replication.Command;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The keys of a get, gets, gat or gats, each made into a request when there is room for it. */
final class Retrieval implements Supplier<Request> {
  private final Words keys;
  private final Edit.@Nullable Touch touch;
  private final boolean withTokens;
  private final Stats stats;
  private boolean failed;

  /** There is at least one key. */
  Retrieval(Words keys, Edit.@Nullable Touch touch, boolean withTokens, Stats stats)
      throws BadLine {
    for (Words check = keys.copy(); check.hasNext(); ) {
      Words.checkKey(check.next());
    }
    this.keys = keys;
    this.touch = touch;
    this.withTokens = withTokens;
    this.stats = stats;
  }

  static Command command(Key key, Edit.@Nullable Touch touch) {
    return touch == null ? new Command.Get(key) : new Command.Modify(key, touch, Condition.ALWAYS);
  }

  /** What a get or a touch has found, if anything. Counts the hit or the miss. */
  static Outcome.@Nullable Found hit(Outcome outcome, boolean touched, Stats stats) {
    stats.count(touched ? Counter.CMD_TOUCH : Counter.CMD_GET);
    stats.countIf(
        outcome instanceof Outcome.NotFound, touched ? Counter.TOUCH_MISSES : Counter.GET_MISSES);
    if (outcome instanceof Outcome.Edited edited) {
      stats.count(Counter.TOUCH_HITS);
      return new Outcome.Found(edited.value(), edited.version());
    } else if (outcome instanceof Outcome.Found found) {
      stats.count(Counter.GET_HITS);
      return found;
    }
    return null;
  }

  /** An error ends the response, so after one the remaining keys are not worth asking for. */
  @Override
  public Request get() {
    if (failed) {
      return new Request.Say(Reply.NONE);
    }
    String key = keys.next();
    boolean more = keys.hasNext();
    return new Request.Ask(
        command(Words.key(key), touch), outcome -> word(key, outcome, more), Tells.VALUE, more);
  }

  private Reply word(String key, Outcome outcome, boolean more) {
    Outcome.Found found = hit(outcome, touch != null, stats);
    if (found == null && !(outcome instanceof Outcome.NotFound)) {
      failed = true;
      return Reply.failure(outcome);
    }
    Reply item = found == null ? Reply.NONE : item(key, found);
    return more ? item : item.followedBy(Reply.END);
  }

  private Reply item(String key, Outcome.Found found) {
    Bytes data = found.value().bytes();
    long flags = Integer.toUnsignedLong(found.value().flags());
    String token = withTokens ? " " + Long.toUnsignedString(found.version().bits()) : "";
    return Reply.value("VALUE " + key + " " + flags + " " + data.size() + token, data);
  }
}
