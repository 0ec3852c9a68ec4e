package chord.core.table.eval;

import chord.core.id.Bytes;
import chord.core.table.Expectation;
import chord.core.table.ItemCondition;
import chord.core.table.ItemUpdate;
import chord.core.table.KeySchema;
import chord.core.table.Projection;
import chord.core.table.Returning;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Validates a request as far as that needs no definition, and keeps the first fault. */
public final class Checks {
  private final ValueChecks values = new ValueChecks();
  private final ExpressionChecks expressions = new ExpressionChecks(values);

  private Checks() {}

  public static Checks of(TableRequest request) {
    Checks checks = new Checks();
    checks.request(request);
    return checks;
  }

  /**
   * Validates an operation of a transaction. Its key's values are checked too, since they travel
   * before they have met the table's definition.
   */
  public static Checks of(TableRequest.OfItem request, Expectation expectation) {
    Checks checks = of(request);
    if (request instanceof TableRequest.GetItem) {
      checks.expressions.condition(expectation.condition());
    }
    if (request instanceof TableRequest.ByKey byKey) {
      byKey.key().values().forEach(checks.values::constant);
    }
    return checks;
  }

  /** Validates the expressions of a write, as its leader gets them. */
  public static Checks of(
      Expectation expectation, @Nullable ItemUpdate update, Returning returning) {
    Checks checks = new Checks();
    checks.write(expectation, update, returning);
    return checks;
  }

  public static Checks of(Projection projection) {
    Checks checks = new Checks();
    checks.expressions.projection(projection);
    return checks;
  }

  public @Nullable Refused refusal() {
    return values.refusal();
  }

  /** Roughly the memory that the values in the request hold, if it is not refused. */
  public int bytes() {
    return (int) values.bytes();
  }

  /** Their size as limits count it. */
  public int size() {
    return (int) values.size();
  }

  private void request(TableRequest request) {
    if (request instanceof TableRequest.OfTable ofTable) {
      name("a table", ofTable.table());
    }
    if (request instanceof TableRequest.ListTables list && !list.from().isEmpty()) {
      name("a table", list.from());
    } else if (request instanceof TableRequest.CreateTable create) {
      schema(create.key());
      if (create.ttlAttribute() != null) {
        ttlAttribute(create.ttlAttribute(), create.key());
      }
    } else if (request instanceof TableRequest.AddIndex add) {
      name("an index", add.index());
      schema(add.key());
    } else if (request instanceof TableRequest.DropIndex drop) {
      name("an index", drop.index());
    } else if (request instanceof TableRequest.PutItem put) {
      write(put.expectation(), null, put.returning());
      values.item(put.item(), ItemUpdate.ANY_SIZE);
    } else if (request instanceof TableRequest.DeleteItem delete) {
      write(delete.expectation(), null, delete.returning());
    } else if (request instanceof TableRequest.UpdateItem update) {
      write(update.expectation(), update.update(), update.returning());
    } else if (request instanceof TableRequest.Query query) {
      if (query.index() != null) {
        name("an index", query.index());
      }
      page(query.filter(), query.paging().limit());
    } else if (request instanceof TableRequest.Scan scan) {
      page(scan.filter(), scan.paging().limit());
    }
  }

  private void name(String of, String name) {
    boolean fits = !name.isEmpty() && name.length() <= TableLimits.NAME_BYTES;
    if (!fits || !name.chars().allMatch(Checks::isNameCharacter)) {
      String rule = "1 to " + TableLimits.NAME_BYTES + " ASCII letters, digits, '_', '-' or '.'";
      refuse(Reason.INVALID, "the name of %s is %s", of, rule);
    }
  }

  private static boolean isNameCharacter(int c) {
    return c < 128 && (Character.isLetterOrDigit(c) || c == '_' || c == '-' || c == '.');
  }

  private void ttlAttribute(String name, KeySchema key) {
    text(name);
    int size = Bytes.utf8(name).size();
    if (size == 0 || size > TableLimits.NAME_BYTES) {
      refuse(
          Reason.INVALID, "the name of a ttl attribute is 1 to %s bytes", TableLimits.NAME_BYTES);
    } else if (!key.admitsNumberIn(name)) {
      refuse(
          Reason.WRONG_KEY_TYPE,
          "%s is the ttl attribute, so as a key it must have the type number",
          Refusals.quote(name));
    }
  }

  private void schema(KeySchema key) {
    for (KeySchema.Part part : key.parts()) {
      text(part.attribute());
      int size = Bytes.utf8(part.attribute()).size();
      if (size == 0 || size > TableLimits.NAME_BYTES) {
        refuse(
            Reason.INVALID, "the name of a key attribute is 1 to %s bytes", TableLimits.NAME_BYTES);
      }
    }
    if (key.sort() != null && key.sort().attribute().equals(key.partition().attribute())) {
      refuse(Reason.INVALID, "the partition key and the sort key must be different attributes");
    }
  }

  private void page(ItemCondition filter, int limit) {
    expressions.condition(filter);
    if (limit < 0) {
      refuse(Reason.INVALID, "the limit cannot be negative");
    }
  }

  private void write(Expectation expectation, @Nullable ItemUpdate update, Returning returning) {
    expressions.condition(expectation.condition());
    expressions.changes(update == null ? List.of() : update.changes());
    expressions.projection(returning.projection());
  }

  private void text(String text) {
    values.text(text);
  }

  private void refuse(Reason reason, String format, Object... arguments) {
    values.refuse(reason, format, arguments);
  }
}
