package chord.core.table.eval;

import chord.core.id.Bytes;
import chord.core.table.Attribute;
import chord.core.table.Change;
import chord.core.table.Expectation;
import chord.core.table.Item;
import chord.core.table.ItemCondition;
import chord.core.table.ItemPath;
import chord.core.table.KeySchema;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.format.ItemFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Validates a request as far as that needs no definition, and keeps the first fault. */
public final class Checks {
  /** A step is an object of its own, however short its name. */
  private static final int STEP_BYTES = 16;

  private @Nullable Refused refusal;
  private long bytes;
  private int tests;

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
      checks.condition(expectation.condition());
    }
    if (request instanceof TableRequest.ByKey byKey) {
      for (Attribute value : byKey.key().values()) {
        checks.value(value, 0);
        checks.bytes += checks.refusal == null ? ItemFormat.encode(value).size() : 0;
      }
    }
    return checks;
  }

  /** Validates the item that an update has made. */
  static Checks of(Item item) {
    Checks checks = new Checks();
    checks.item(item);
    return checks;
  }

  public @Nullable Refused refusal() {
    return refusal;
  }

  /** The size of the values in the request, if it is not refused. */
  public int bytes() {
    return (int) bytes;
  }

  /** The size of one test or change. */
  public static int bytesOf(ItemPath path, @Nullable Attribute operand) {
    int bytes = path.attribute().length();
    for (ItemPath.Step step : path.steps()) {
      bytes += STEP_BYTES + (step instanceof ItemPath.Name name ? name.name().length() : 0);
    }
    return bytes + (operand == null ? 0 : ItemFormat.encode(operand).size());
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
      condition(put.expectation().condition());
      item(put.item());
    } else if (request instanceof TableRequest.DeleteItem delete) {
      condition(delete.expectation().condition());
    } else if (request instanceof TableRequest.UpdateItem update) {
      condition(update.expectation().condition());
      changes(update.changes());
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
    condition(filter);
    if (limit < 0) {
      refuse(Reason.INVALID, "the limit cannot be negative");
    }
  }

  private void item(Item item) {
    fields(item.attributes(), 0);
    int size = refusal == null ? ItemFormat.size(item) : 0;
    bytes += size;
    if (size > TableLimits.ITEM_BYTES) {
      int limit = TableLimits.ITEM_BYTES;
      refuse(Reason.TOO_LARGE, "the item has %s bytes; the limit is %s (400 KB)", size, limit);
    }
  }

  private void condition(ItemCondition condition) {
    if (condition instanceof ItemCondition.And and) {
      and.conditions().forEach(this::condition);
    } else if (condition instanceof ItemCondition.Not not) {
      condition(not.condition());
    } else if (++tests > TableLimits.TERMS) {
      refuse(Reason.TOO_LARGE, "a filter or condition has at most %s tests", TableLimits.TERMS);
    } else if (condition instanceof ItemCondition.Exists exists) {
      term(exists.path(), null);
    } else if (condition instanceof ItemCondition.Comparison comparison) {
      term(comparison.path(), comparison.operand());
      String fault = Conditions.fault(comparison);
      if (fault != null) {
        refuse(Reason.INVALID, "the test of %s %s", comparison.path(), fault);
      }
    }
  }

  private void changes(List<Change> changes) {
    if (changes.isEmpty()) {
      refuse(Reason.INVALID, "an update needs at least one change");
    } else if (changes.size() > TableLimits.TERMS) {
      refuse(Reason.TOO_LARGE, "an update has at most %s changes", TableLimits.TERMS);
    }
    changes.forEach(change -> term(change.path(), Changes.operand(change)));
  }

  /** One test or change. */
  private void term(ItemPath path, @Nullable Attribute value) {
    path(path);
    if (value != null) {
      value(value, 0);
    }
    if (refusal == null) {
      bytes += bytesOf(path, value);
    }
    // Twice an item, so that a condition can name the value that an update replaces.
    if (bytes > 2 * TableLimits.ITEM_BYTES) {
      refuse(
          Reason.TOO_LARGE, "the paths and values in the tests and changes are over 800 KB in all");
    }
  }

  private void path(ItemPath path) {
    if (path.steps().size() > TableLimits.DEPTH) {
      refuse(Reason.TOO_DEEP, "a path goes at most %s levels into an attribute", TableLimits.DEPTH);
    }
    text(path.attribute());
    for (ItemPath.Step step : path.steps()) {
      if (step instanceof ItemPath.Name name) {
        text(name.name());
      } else if (step instanceof ItemPath.Element element && element.index() < 0) {
        refuse(Reason.INVALID, "the index of an element cannot be negative");
      }
    }
  }

  private void fields(Map<String, Attribute> fields, int depth) {
    fields.forEach(
        (name, value) -> {
          text(name);
          value(value, depth);
        });
  }

  private void value(Attribute value, int depth) {
    if (value instanceof Attribute.Text text) {
      text(text.value());
    } else if (value instanceof Attribute.Decimal number && !number.isWithinLimits()) {
      refusal = refusal == null ? Refusals.NUMBER : refusal;
    } else if ((value instanceof Attribute.ListOf || value instanceof Attribute.MapOf)
        && depth == TableLimits.DEPTH) {
      refuse(Reason.TOO_DEEP, "lists and maps nest at most %s deep", TableLimits.DEPTH);
    } else if (value instanceof Attribute.ListOf list) {
      list.values().forEach(element -> value(element, depth + 1));
    } else if (value instanceof Attribute.MapOf map) {
      fields(map.values(), depth + 1);
    }
  }

  private void text(String text) {
    if (refusal == null) {
      refusal = Refusals.ofText(text);
    }
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private void refuse(Reason reason, String format, Object... arguments) {
    if (refusal == null) {
      refusal = new Refused(reason, format.formatted(arguments));
    }
  }
}
