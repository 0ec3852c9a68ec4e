package chord.core.table.engine;

import chord.core.id.Bytes;
import chord.core.table.Attribute;
import chord.core.table.Attribute.Decimal;
import chord.core.table.Attribute.ListOf;
import chord.core.table.Attribute.MapOf;
import chord.core.table.Attribute.Text;
import chord.core.table.Change;
import chord.core.table.Clause;
import chord.core.table.Item;
import chord.core.table.KeySchema;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.AddIndex;
import chord.core.table.TableRequest.CreateTable;
import chord.core.table.TableRequest.DeleteItem;
import chord.core.table.TableRequest.DropIndex;
import chord.core.table.TableRequest.ListTables;
import chord.core.table.TableRequest.OfTable;
import chord.core.table.TableRequest.PutItem;
import chord.core.table.TableRequest.Query;
import chord.core.table.TableRequest.Scan;
import chord.core.table.TableRequest.UpdateItem;
import chord.core.table.format.ItemFormat;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Finds the first thing wrong with a request, as far as that can be told without its table. */
final class Checks {
  private @Nullable Refused refusal;
  private long bytes;

  private Checks() {}

  static Checks of(TableRequest request) {
    Checks checks = new Checks();
    checks.request(request);
    return checks;
  }

  /** The same for the item that an update has made. */
  static Checks of(Item item) {
    Checks checks = new Checks();
    checks.item(item);
    return checks;
  }

  @Nullable Refused refusal() {
    return refusal;
  }

  /** The size of the values in it, if it is not refused. */
  int bytes() {
    return (int) bytes;
  }

  private void request(TableRequest request) {
    if (request instanceof OfTable ofTable) {
      name("a table", ofTable.table());
    }
    if (request instanceof ListTables list && !list.from().isEmpty()) {
      name("a table", list.from());
    } else if (request instanceof CreateTable create) {
      schema(create.key());
    } else if (request instanceof AddIndex add) {
      name("an index", add.index());
      schema(add.key());
    } else if (request instanceof DropIndex drop) {
      name("an index", drop.index());
    } else if (request instanceof PutItem put) {
      clauses(put.expectation().clauses());
      item(put.item());
    } else if (request instanceof DeleteItem delete) {
      clauses(delete.expectation().clauses());
    } else if (request instanceof UpdateItem update) {
      clauses(update.expectation().clauses());
      changes(update.changes());
    } else if (request instanceof Query query) {
      if (query.index() != null) {
        name("an index", query.index());
      }
      page(query.filter(), query.limit());
    } else if (request instanceof Scan scan) {
      page(scan.filter(), scan.limit());
    }
  }

  private void name(String of, String name) {
    boolean fits = !name.isEmpty() && name.length() <= TableLimits.NAME_BYTES;
    if (!fits || !name.chars().allMatch(Checks::isNameCharacter)) {
      refuse(
          Reason.INVALID,
          "the name of %s is 1 to %s ASCII letters, digits, '_', '-' or '.'",
          of,
          TableLimits.NAME_BYTES);
    }
  }

  private static boolean isNameCharacter(int c) {
    return c < 128 && (Character.isLetterOrDigit(c) || c == '_' || c == '-' || c == '.');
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

  private void page(List<Clause> filter, int limit) {
    clauses(filter);
    if (limit < 0) {
      refuse(Reason.INVALID, "the limit cannot be negative");
    }
  }

  private void item(Item item) {
    fields(item.attributes(), 0);
    int size = refusal == null ? ItemFormat.size(item) : 0;
    bytes += size;
    if (size > TableLimits.ITEM_BYTES) {
      refuse(
          Reason.TOO_LARGE,
          "the item has %s bytes; the limit is %s (400 KB)",
          size,
          TableLimits.ITEM_BYTES);
    }
  }

  private void clauses(List<Clause> clauses) {
    if (clauses.size() > TableLimits.CLAUSES) {
      refuse(Reason.TOO_LARGE, "a filter or condition has at most %s clauses", TableLimits.CLAUSES);
    }
    for (Clause clause : clauses) {
      operand(clause.attribute(), clause.operand());
      String fault = Clauses.fault(clause);
      if (fault != null) {
        refuse(Reason.INVALID, "the test of %s %s", Refusals.quote(clause.attribute()), fault);
      }
    }
  }

  private void changes(List<Change> changes) {
    if (changes.isEmpty()) {
      refuse(Reason.INVALID, "an update needs at least one change");
    } else if (changes.size() > TableLimits.CLAUSES) {
      refuse(Reason.TOO_LARGE, "an update has at most %s changes", TableLimits.CLAUSES);
    }
    changes.forEach(change -> operand(change.attribute(), Changes.operand(change)));
  }

  private void operand(String attribute, @Nullable Attribute value) {
    text(attribute);
    if (value != null) {
      value(value, 0);
    }
    if (refusal == null) {
      bytes += attribute.length() + (value == null ? 0 : ItemFormat.encode(value).size());
    }
    // Twice an item, so that a condition can name the value that an update replaces.
    if (bytes > 2 * TableLimits.ITEM_BYTES) {
      refuse(Reason.TOO_LARGE, "the values in the clauses and changes are over 800 KB in all");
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
    if (value instanceof Text text) {
      text(text.value());
    } else if (value instanceof Decimal number && !number.isWithinLimits()) {
      refusal = refusal == null ? Refusals.NUMBER : refusal;
    } else if ((value instanceof ListOf || value instanceof MapOf) && depth == TableLimits.DEPTH) {
      refuse(Reason.TOO_DEEP, "lists and maps nest at most %s deep", TableLimits.DEPTH);
    } else if (value instanceof ListOf list) {
      list.values().forEach(element -> value(element, depth + 1));
    } else if (value instanceof MapOf map) {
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
