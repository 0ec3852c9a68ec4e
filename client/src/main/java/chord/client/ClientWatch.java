package chord.client;

import chord.proto.Limits;
import chord.proto.v1.ItemChange;
import chord.proto.v1.KeyChange;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.WatchNotice;
import chord.proto.v1.WatchRequest;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One watch, across all the streams that carry it. Each node that it is opened on gives the whole
 * present state, so this remembers the versions that the listener has, and passes on the
 * difference. That state is read linearizably, and so is never older.
 */
final class ClientWatch implements WatchHandle {
  /** What is known of a key or an item that is absent. No value has this version. */
  private static final long ABSENT = 0;

  private enum State {
    STARTING,
    CURRENT,
    OUT_OF_TOUCH,
    ENDED
  }

  private record Known(PrimaryKey key, long version) {}

  private final WatchStream stream;
  private final ClientLoop loop;
  private final WatchRequest target;
  private final Consumer<WatchEvent> listener;

  /** The items that the listener has, by sort value. */
  private final Map<Object, Known> items = new HashMap<>();

  /** Those that the present node has yet to mention. Any that it never does are gone. */
  private final Map<Object, Known> unconfirmed = new LinkedHashMap<>();

  /** The version that the listener has of a single key or item; null before the first. */
  private @Nullable Long version;

  private State state = State.STARTING;
  private long tableId;
  private boolean paused;

  ClientWatch(
      WatchStream stream, ClientLoop loop, WatchRequest target, Consumer<WatchEvent> listener) {
    this.stream = stream;
    this.loop = loop;
    this.target = target;
    this.listener = listener;
  }

  /** May be called from any thread, as may {@link #close} and {@link #setPaused}. */
  ClientWatch start() {
    if (!loop.execute(() -> brokenRule().ifPresentOrElse(this::refuse, () -> stream.add(this)))) {
      end(new Outcome.Unavailable<>(WatchStream.CLOSED, false));
    }
    return this;
  }

  @Override
  public void close() {
    loop.execute(() -> stop(new Outcome.Unavailable<>("the watch is closed", false)));
  }

  void setPaused(boolean now) {
    loop.execute(
        () -> {
          paused = now;
          stream.onPauseChanged(this);
        });
  }

  boolean isPaused() {
    return paused;
  }

  boolean isOutOfTouch() {
    return state == State.OUT_OF_TOUCH;
  }

  /** The request that opens it on a node, which will give the whole state again. */
  WatchRequest open(long id) {
    unconfirmed.putAll(items);
    WatchRequest.Builder request = target.toBuilder().setId(id);
    if (target.hasItems()) {
      request.getItemsBuilder().setTableId(tableId);
    }
    return request.build();
  }

  void onNotice(WatchNotice notice) {
    if (notice.getTableId() != 0) {
      tableId = notice.getTableId();
    }
    switch (notice.getKindCase()) {
      case KEY -> onChange(notice.getKey());
      case ITEM -> onChange(notice.getItem());
      case CURRENT -> onCurrent();
      case OUT_OF_TOUCH -> onOutOfTouch(notice.getOutOfTouch());
      case ENDED, KIND_NOT_SET -> {}
    }
  }

  void onOutOfTouch(String reason) {
    if (state == State.STARTING || state == State.CURRENT) {
      state = State.OUT_OF_TOUCH;
      tell(new WatchEvent.OutOfTouch(reason));
    }
  }

  void refuse(String brokenRule) {
    end(new Outcome.Invalid<>(brokenRule));
  }

  void end(Outcome.Failure<?> why) {
    if (state != State.ENDED) {
      state = State.ENDED;
      items.clear();
      unconfirmed.clear();
      tell(new WatchEvent.Ended(why));
    }
  }

  private void stop(Outcome.Failure<?> why) {
    stream.remove(this);
    end(why);
  }

  private Optional<String> brokenRule() {
    return target.hasItems()
        ? Optional.of("a table's name and key are too long")
            .filter(rule -> target.getSerializedSize() > Limits.MAX_FRAME_BYTES / 16)
        : Limits.checkKey(target.getKey());
  }

  private void onChange(KeyChange change) {
    if (isNews(change.hasFound() ? change.getVersion() : ABSENT)) {
      var found = change.hasFound() ? change.getFound() : null;
      tell(new WatchEvent.KeyChanged(target.getKey(), found, change.getVersion()));
    }
  }

  private void onChange(ItemChange change) {
    long latest = change.hasFound() ? change.getVersion() : ABSENT;
    boolean ofPartition = change.getKey().hasSort() && !target.getItems().getKey().hasSort();
    if (ofPartition ? isNews(change.getKey(), latest) : isNews(latest)) {
      var found = change.hasFound() ? change.getFound() : null;
      tell(new WatchEvent.ItemChanged(change.getKey(), found, change.getVersion()));
    }
  }

  private boolean isNews(long latest) {
    Long before = version;
    version = latest;
    return before == null || before != latest;
  }

  private boolean isNews(PrimaryKey key, long latest) {
    // 1 and 1.0 are one key.
    Object sort =
        key.getSort().hasNumberValue()
            ? new BigDecimal(key.getSort().getNumberValue()).stripTrailingZeros()
            : key.getSort();
    unconfirmed.remove(sort);
    Known before = latest == ABSENT ? items.remove(sort) : items.put(sort, new Known(key, latest));
    return latest != (before == null ? ABSENT : before.version());
  }

  private void onCurrent() {
    List<Known> gone = List.copyOf(unconfirmed.values());
    items.keySet().removeAll(unconfirmed.keySet());
    unconfirmed.clear();
    gone.forEach(item -> tell(new WatchEvent.ItemChanged(item.key(), null, ABSENT)));
    if (state == State.STARTING || state == State.OUT_OF_TOUCH) {
      state = State.CURRENT;
      tell(new WatchEvent.Current());
    }
  }

  /** A listener that throws has missed an event, so its watch ends. The others must go on. */
  private void tell(WatchEvent event) {
    if (state == State.ENDED && !(event instanceof WatchEvent.Ended)) {
      return;
    }
    try {
      listener.accept(event);
    } catch (RuntimeException e) {
      stop(new Outcome.Invalid<>("the watch's listener threw " + e));
    }
  }
}
