package chord.core.table.eval;

import chord.core.table.Expectation;
import chord.core.table.ItemCondition;
import chord.core.table.ItemUpdate;
import chord.core.table.Paging;
import chord.core.table.Projection;
import chord.core.table.Returning;
import chord.core.table.Segment;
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
  private int labelBytes;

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

  public static Checks of(ItemCondition filter) {
    Checks checks = new Checks();
    checks.expressions.condition(filter);
    return checks;
  }

  public @Nullable Refused refusal() {
    return values.refusal();
  }

  /** Roughly the memory that the values in the request hold, if it is not refused. */
  public int bytes() {
    return (int) values.bytes() + labelBytes;
  }

  /** Their size as limits count it. */
  public int size() {
    return (int) values.size();
  }

  /** About the most bytes that testing an item of this size goes through. */
  public long costOfTesting(int itemBytes) {
    return (long) expressions.tests() * itemBytes + values.bytes();
  }

  private void request(TableRequest request) {
    Refused fault = DefinitionChecks.of(request);
    if (fault != null) {
      refuse(fault.reason(), "%s", fault.message());
    } else if (!(request instanceof TableRequest.OfItems)) {
      labelBytes = DefinitionChecks.labelBytes(request);
    } else if (request instanceof TableRequest.PutItem put) {
      write(put.expectation(), null, put.returning());
      values.item(put.item(), ItemUpdate.ANY_SIZE);
    } else if (request instanceof TableRequest.DeleteItem delete) {
      write(delete.expectation(), null, delete.returning());
    } else if (request instanceof TableRequest.UpdateItem update) {
      write(update.expectation(), update.update(), update.returning());
    } else if (request instanceof TableRequest.Paged paged) {
      expressions.condition(paged.filter());
      paging(paged.paging());
      if (paged instanceof TableRequest.Scan scan) {
        segment(scan.segment());
      }
    }
  }

  private void paging(Paging paging) {
    if (paging.limit() < 0 || paging.readLimit() < 0 || paging.byteLimit() < 0) {
      refuse(Reason.INVALID, "a limit cannot be negative");
    } else if (paging.after() != null && paging.cursor() != null) {
      refuse(Reason.INVALID, "give a cursor or a key to start after, not both");
    } else if (paging.after() != null) {
      values.item(paging.after(), ItemUpdate.ANY_SIZE);
    }
  }

  private void segment(Segment segment) {
    if (segment.total() < 1 || segment.total() > TableLimits.SEGMENTS) {
      refuse(Reason.INVALID, "a scan has 1 to %s segments", TableLimits.SEGMENTS);
    } else if (segment.number() < 0 || segment.number() >= segment.total()) {
      refuse(Reason.INVALID, "the segments of this scan are numbered 0 to %s", segment.total() - 1);
    }
  }

  private void write(Expectation expectation, @Nullable ItemUpdate update, Returning returning) {
    expressions.condition(expectation.condition());
    expressions.changes(update == null ? List.of() : update.changes());
    expressions.projection(returning.projection());
  }

  private void refuse(Reason reason, String format, Object... arguments) {
    values.refuse(reason, format, arguments);
  }
}
