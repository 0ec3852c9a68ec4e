package chord.core.table.eval;

import static chord.core.table.eval.CannotUpdateException.wrongType;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Attribute.SetOf;
import chord.core.table.Change;
import chord.core.table.Item;
import chord.core.table.ItemPath;
import chord.core.table.ItemPath.Name;
import chord.core.table.ItemPath.Step;
import chord.core.table.ItemUpdate;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import org.jspecify.annotations.Nullable;

/** Applies the changes of an update to an item. */
public final class Changes {
  /** What an update makes of an item. */
  public sealed interface Result {}

  /** The new item, which is within the limits. */
  public record Applied(Item item) implements Result {}

  /** The update cannot be made to this item. */
  public record Failed(Refused refusal) implements Result {}

  private final Draft item;
  private final Operands operands;

  private Changes(Item old) {
    this.item = new Draft(new MapOf(old.attributes()));
    this.operands = new Operands(old);
  }

  /** Makes the changes in order. */
  public static Result apply(ItemUpdate update, Item old) {
    Changes changes = new Changes(old);
    for (Change change : update.changes()) {
      try {
        changes.make(change);
      } catch (CannotUpdateException fault) {
        String message = "cannot " + verb(change) + " " + change.path() + ": " + fault.getMessage();
        return new Failed(new Refused(fault.reason(), message));
      }
    }
    Item item = new Item(((MapOf) changes.item.build()).values());
    ValueChecks checks = new ValueChecks();
    checks.item(item, update.maxSize());
    Refused refusal = checks.refusal();
    return refusal == null ? new Applied(item) : new Failed(refusal);
  }

  static String verb(Change change) {
    if (change instanceof Change.Assign) {
      return "set";
    } else if (change instanceof Change.Add) {
      return "add to";
    }
    return change instanceof Change.Delete ? "delete from" : "remove";
  }

  private void make(Change change) throws CannotUpdateException {
    ItemPath path = change.path();
    Draft parent = item;
    Step step = new Name(path.attribute());
    for (int depth = 0; depth < path.steps().size(); depth++) {
      Draft child = parent.child(step);
      step = path.steps().get(depth);
      String needed = step instanceof Name ? "map" : "list";
      if (child == null) {
        throw new CannotUpdateException(
            Reason.INVALID_PATH, "the item has no " + needed + " at " + path.prefix(depth));
      } else if (!child.takes(step)) {
        throw wrongType(Reason.INVALID_PATH, path.prefix(depth), child.original(), needed);
      }
      parent = child;
    }
    Draft present = parent.child(step);
    parent.set(step, changed(change, present == null ? null : present.original()));
  }

  /** What the change leaves at its path; null for nothing. */
  private @Nullable Attribute changed(Change change, @Nullable Attribute present)
      throws CannotUpdateException {
    if (change instanceof Change.Assign assign) {
      return operands.valueOf(assign.value());
    } else if (change instanceof Change.Add add) {
      return present == null ? add.amount() : add(present, add.amount());
    } else if (change instanceof Change.Delete delete && present != null) {
      return delete(present, delete.members());
    }
    return null;
  }

  private Attribute add(Attribute present, Attribute amount) throws CannotUpdateException {
    if (present instanceof Decimal number && amount instanceof Decimal more) {
      return Operands.exact(number.value().add(more.value()));
    } else if (present instanceof SetOf set && amount instanceof SetOf more && set.isLike(more)) {
      return operands.copy(set).union(more);
    }
    throw wrongType(Reason.WRONG_OPERAND_TYPE, "it", present, amount.typeName());
  }

  private @Nullable Attribute delete(Attribute present, Attribute members)
      throws CannotUpdateException {
    if (present instanceof SetOf set && members instanceof SetOf fewer && set.isLike(fewer)) {
      SetOf rest = operands.copy(set).without(fewer);
      return rest.members().isEmpty() ? null : rest;
    }
    throw wrongType(Reason.WRONG_OPERAND_TYPE, "it", present, members.typeName());
  }
}
