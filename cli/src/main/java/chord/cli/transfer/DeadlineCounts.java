package chord.cli.transfer;

import chord.cli.table.Schema;
import chord.cli.text.Wording;
import chord.core.replication.Value;
import chord.core.table.Attribute;
import chord.core.table.ItemDeadline;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import java.util.ArrayList;
import java.util.List;

/**
 * Counts the imported items whose ttl attribute may not mean what its writer thought. A duration, a
 * 0, a date as text or a time in milliseconds never makes an item expire.
 */
final class DeadlineCounts {
  private final Schema schema;
  private long passed;
  private long never;

  DeadlineCounts(Schema schema) {
    this.schema = schema;
  }

  void add(AttributeMap item) {
    AttributeValue value =
        schema.ttlAttribute().isEmpty() ? null : item.getValuesMap().get(schema.ttlAttribute());
    if (value == null || value.hasNullValue()) {
      return;
    }
    long now = System.currentTimeMillis();
    long deadline =
        ItemDeadline.of(
            value.hasNumberValue() ? Attribute.Decimal.parse(value.getNumberValue()) : null,
            time -> time <= now);
    if (deadline == Value.FOREVER) {
      never++;
    } else if (deadline <= now) {
      passed++;
    }
  }

  List<String> warnings() {
    String name = Wording.quoted(schema.ttlAttribute());
    List<String> warnings = new ArrayList<>();
    if (passed > 0) {
      warnings.add(
          "%s had expired already, by %s in seconds since 1970, and will not be found"
              .formatted(Wording.count(passed, "item"), name));
    }
    if (never > 0) {
      warnings.add(
          "%s will never expire, since %s is not a time in seconds since 1970, or is over five years past"
              .formatted(Wording.count(never, "item"), name));
    }
    return warnings;
  }
}
