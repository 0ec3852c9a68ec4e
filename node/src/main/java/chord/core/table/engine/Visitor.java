package chord.core.table.engine;

import static java.util.Objects.requireNonNull;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.port.Message;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.Outcome.Listing;
import chord.core.replication.leader.KeyTurn;
import chord.core.replication.leader.Loan;
import chord.core.table.Item;
import chord.core.table.engine.TableAnswer.Visited;
import chord.core.table.engine.TableErrand.Enter;
import chord.core.table.engine.TableErrand.Vouch;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keys;
import chord.core.table.format.Shelf;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One stretch of a walk, at the leader of a piece. The leader has read the definition that the walk
 * is for, and every later leader reads that or a newer one.
 *
 * <p>To backfill or reclaim, it then installs a new term on every member. No write made under an
 * older definition can land after that, so listing every member finds all that there will ever be.
 */
final class Visitor {
  private static final Outcome NOT_NOW =
      new Outcome.Unavailable("the range is being moved, or one of its copies does not answer");

  private final Context context;
  private final Definition definition;
  private final Shelf shelf;
  private final Consumer<Message> reply;
  private final long began;
  private final List<Vouch> vouchers = new ArrayList<>();
  private @Nullable Visited done;
  private long indexed;
  private long skipped;

  Visitor(Context context, Definition definition, Shelf shelf, Consumer<Message> reply) {
    this.context = context;
    this.definition = definition;
    this.shelf = shelf;
    this.reply = reply;
    this.began = context.now();
  }

  void start(Key from) {
    if (shelf.state() == Shelf.State.CLOSING) {
      context.seam().confirm(from.point(), this::onConfirmed);
      return;
    }
    context
        .seam()
        .borrow(
            from.point(),
            loan -> {
              if (loan == null) {
                reply.accept(NOT_NOW);
              } else {
                page(loan, from);
              }
            });
  }

  private void onConfirmed(@Nullable Range led) {
    if (led == null) {
      reply.accept(NOT_NOW);
    } else {
      Point last = led.last();
      reply.accept(new Visited(last.equals(Point.MAX) ? null : Key.firstAt(last.next()), 0, 0));
    }
  }

  private void page(Loan loan, Key from) {
    boolean building = shelf.isFilling();
    Shelf listed = building ? requireNonNull(definition.items()) : shelf;
    Consumer<Runnable> pace = context.seam().pace();
    loan.nominate(
        context.chorePage(from, Keys.space(listed), Keys.prefix(listed)),
        listing -> {
          if (listing == null) {
            end(loan);
            return;
          }
          List<Key> keys = listing.records().stream().map(KeyRecord::key).toList();
          Consumer<Boolean> then = worked -> afterPage(loan, listing, worked, pace);
          if (keys.isEmpty()) {
            then.accept(true);
          } else if (building) {
            backfill(loan, keys, then);
          } else {
            loan.erase(keys, then);
          }
        });
  }

  private void afterPage(Loan loan, Listing listing, boolean worked, Consumer<Runnable> pace) {
    Key next = listing.next();
    if (worked) {
      done = new Visited(next, indexed, skipped);
    }
    boolean late = context.hasPassed(context.settings().probeTimeout().dividedBy(2), began);
    if (worked && next != null && loan.range().contains(next.point()) && !late) {
      pace.accept(() -> page(loan, next));
    } else {
      end(loan);
    }
  }

  private void end(Loan loan) {
    loan.end();
    reply.accept(done == null ? NOT_NOW : done);
  }

  /**
   * The entries are vouched for only if this node still led once they were written. Another leader
   * may have changed an item, and found no entry to doubt.
   */
  private void backfill(Loan loan, List<Key> keys, Consumer<Boolean> then) {
    vouchers.clear();
    context.each(
        keys,
        (key, entered) ->
            context
                .seam()
                .withKey(
                    key,
                    answer -> entered.accept(answer instanceof TableAnswer.Noted),
                    turn -> turn.settleEverywhere(record -> enter(turn, record))),
        all ->
            loan.confirm(
                leading ->
                    context.each(
                        leading ? List.copyOf(vouchers) : List.of(),
                        context::tell,
                        told -> then.accept(all && leading))));
  }

  private void enter(KeyTurn turn, @Nullable KeyRecord record) {
    Item item = ItemFormat.item(record);
    Key entry = record == null ? null : Keys.entry(shelf, record.key(), item);
    if (entry == null) {
      skipped += item != null && hasMisfit(item) ? 1 : 0;
      turn.end(new TableAnswer.Noted());
      return;
    }
    turn.<Outcome>stepOut(
        back -> context.send(new Enter(definition.name(), entry), back),
        outcome -> {
          if (outcome instanceof Outcome.Written written) {
            indexed++;
            vouchers.add(new Vouch(entry, written.version()));
            turn.end(new TableAnswer.Noted());
          } else {
            turn.bounce();
          }
        });
  }

  private boolean hasMisfit(Item item) {
    return shelf.key().parts().stream()
        .anyMatch(part -> Refusals.ofIndexValue(shelf, part, item.get(part.attribute())) != null);
  }
}
