package chord.core.replication;

import chord.core.replication.Command.Modify;
import chord.core.replication.Command.Update;
import org.jspecify.annotations.Nullable;

/**
 * A time to live, which a client's command holds in place of a deadline, as a negative number. The
 * node that takes the command turns it into a deadline once it knows the ring's time, so no ttl is
 * ever sent to a peer or stored.
 */
public final class Ttl {
  private Ttl() {}

  /** What to give as {@code expiresAt} for a value that is to live this long; at least 1 ms. */
  public static long ofMillis(long millis) {
    return -millis;
  }

  /** Whether this {@code expiresAt} is a ttl. */
  public static boolean is(long expiresAt) {
    return expiresAt < 0;
  }

  /** The deadline that a ttl stands for. Any other {@code expiresAt} stays as it is. */
  public static long deadline(long expiresAt, long now) {
    return is(expiresAt) ? now - expiresAt : expiresAt;
  }

  public static boolean isIn(Command command) {
    if (command instanceof Update update) {
      return isIn(update.value());
    } else if (!(command instanceof Modify modify)) {
      return false;
    } else if (modify.edit() instanceof Edit.Count count) {
      return isIn(count.initial()) || (count.expiresAt() != null && is(count.expiresAt()));
    } else if (modify.edit() instanceof Edit.Add add) {
      return is(add.initialExpiresAt());
    } else if (modify.edit() instanceof Edit.Touch touch) {
      return is(touch.expiresAt());
    } else {
      return modify.edit() instanceof Edit.Replace replace && isIn(replace.value());
    }
  }

  private static boolean isIn(@Nullable Value value) {
    return value != null && is(value.expiresAt());
  }

  /** The same command, with a deadline for each ttl. */
  public static Command resolve(Command command, long now) {
    if (command instanceof Update update) {
      return new Update(update.key(), resolve(update.value(), now), update.condition());
    }
    return command instanceof Modify modify
        ? new Modify(modify.key(), resolve(modify.edit(), now), modify.condition())
        : command;
  }

  private static Edit resolve(Edit edit, long now) {
    if (edit instanceof Edit.Count count) {
      Long expiresAt = count.expiresAt() == null ? null : deadline(count.expiresAt(), now);
      return new Edit.Count(
          count.amount(), count.down(), expiresAt, resolve(count.initial(), now), count.origin());
    } else if (edit instanceof Edit.Add add) {
      return new Edit.Add(add.amount(), deadline(add.initialExpiresAt(), now));
    } else if (edit instanceof Edit.Touch touch) {
      return new Edit.Touch(
          deadline(touch.expiresAt(), now), touch.withBytes(), touch.onlyExtend());
    }
    return edit instanceof Edit.Replace replace
        ? new Edit.Replace(resolve(replace.value(), now))
        : edit;
  }

  private static @Nullable Value resolve(@Nullable Value value, long now) {
    return value == null
        ? null
        : new Value(value.bytes(), value.flags(), value.origin(), deadline(value.expiresAt(), now));
  }
}
