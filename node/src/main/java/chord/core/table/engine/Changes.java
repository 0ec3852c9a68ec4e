package chord.core.table.engine;

import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Change;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What updates mean. */
final class Changes {
  private Changes() {}

  static @Nullable Attribute operand(Change change) {
    if (change instanceof Change.Assign assign) {
      return assign.value();
    }
    return change instanceof Change.Add add ? add.amount() : null;
  }

  /** Changes the attributes in place. Returns why that cannot be done, or null. */
  static @Nullable Refused apply(List<Change> changes, Map<String, Attribute> attributes) {
    for (Change change : changes) {
      String name = change.attribute();
      if (change instanceof Change.Assign assign) {
        attributes.put(name, assign.value());
      } else if (change instanceof Change.Add add) {
        Attribute present = attributes.getOrDefault(name, Decimal.of(0));
        if (!(present instanceof Decimal number)) {
          return new Refused(
              Reason.INVALID,
              "cannot add to " + Refusals.quote(name) + ", which is of type " + present.typeName());
        }
        attributes.put(name, new Decimal(number.value().add(add.amount().value())));
      } else {
        attributes.remove(name);
      }
    }
    return null;
  }
}
