package chord.core.table.eval;

import chord.core.id.Bytes;
import chord.core.table.KeySchema;
import chord.core.table.LabelChange;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Validates the names, keys and labels in a request. Each method gives null if all is well. */
public final class DefinitionChecks {
  public static final Refused TOO_MANY_INDEXES =
      new Refused(Reason.TOO_LARGE, "a table has at most " + TableLimits.INDEXES + " indexes");

  private static final Refused TOO_MANY_LABELS =
      new Refused(
          Reason.TOO_LARGE,
          "a table has at most %s labels, of %s KiB in all"
              .formatted(TableLimits.LABELS, TableLimits.LABEL_BYTES >> 10));

  private DefinitionChecks() {}

  static @Nullable Refused of(TableRequest request) {
    if (request instanceof TableRequest.ListTables list) {
      return list.from().isEmpty() ? null : name("a table", list.from());
    }
    Refused refusal = name("a table", ((TableRequest.OfTable) request).table());
    if (refusal != null || request instanceof TableRequest.OfItem) {
      return refusal;
    } else if (request instanceof TableRequest.Paged paged) {
      return paged.index() == null ? null : name("an index", paged.index());
    } else if (request instanceof TableRequest.CreateTable create) {
      return first(
          key(create.key()),
          ttlAttribute(create.ttlAttribute()),
          indexes(create.indexes()),
          ofLabels(create.labels()));
    } else if (request instanceof TableRequest.AddIndex add) {
      return first(name("an index", add.index()), key(add.key()), labels(add.labels()));
    } else if (request instanceof TableRequest.DropIndex drop) {
      return first(name("an index", drop.index()), labels(drop.labels()));
    } else if (request instanceof TableRequest.ChangeLabels change) {
      return labels(change.labels());
    }
    return request instanceof TableRequest.SetTtlAttribute set
        ? ttlAttribute(set.attribute())
        : null;
  }

  /** The size of the labels in a request that is not refused. */
  static int labelBytes(TableRequest request) {
    if (request instanceof TableRequest.WithLabels with) {
      LabelChange change = with.labels();
      Map<String, String> expected = Objects.requireNonNullElse(change.expected(), Map.of());
      return (int) (size(texts(change.set())) + size(change.remove()) + size(texts(expected)));
    }
    return request instanceof TableRequest.CreateTable create
        ? (int) size(texts(create.labels()))
        : 0;
  }

  /** Tests all the labels of a table. */
  public static @Nullable Refused ofLabels(Map<String, String> labels) {
    return labels.containsKey("")
        ? new Refused(Reason.INVALID, "the name of a label cannot be empty")
        : labelTexts(labels.size(), texts(labels));
  }

  private static @Nullable Refused labels(LabelChange change) {
    return first(
        ofLabels(change.set()),
        labelTexts(change.remove().size(), change.remove()),
        change.expected() == null ? null : ofLabels(change.expected()));
  }

  private static @Nullable Refused labelTexts(int labels, List<String> texts) {
    return labels > TableLimits.LABELS || size(texts) > TableLimits.LABEL_BYTES
        ? TOO_MANY_LABELS
        : first(texts.stream().map(Refusals::ofText));
  }

  private static List<String> texts(Map<String, String> labels) {
    return Stream.concat(labels.keySet().stream(), labels.values().stream()).toList();
  }

  private static long size(List<String> texts) {
    return texts.stream().mapToLong(text -> Bytes.utf8(text).size()).sum();
  }

  private static @Nullable Refused indexes(List<TableRequest.NewIndex> indexes) {
    return indexes.size() > TableLimits.INDEXES
        ? TOO_MANY_INDEXES
        : first(
            indexes.stream().map(index -> first(name("an index", index.name()), key(index.key()))));
  }

  private static @Nullable Refused name(String of, String name) {
    boolean fits = !name.isEmpty() && name.length() <= TableLimits.NAME_BYTES;
    if (fits && name.chars().allMatch(DefinitionChecks::isNameCharacter)) {
      return null;
    }
    String rule = "1 to " + TableLimits.NAME_BYTES + " ASCII letters, digits, '_', '-' or '.'";
    return new Refused(Reason.INVALID, "the name of " + of + " is " + rule);
  }

  private static boolean isNameCharacter(int c) {
    return c < 128 && (Character.isLetterOrDigit(c) || c == '_' || c == '-' || c == '.');
  }

  private static @Nullable Refused key(KeySchema key) {
    Refused refusal = first(key.parts().stream().map(part -> attribute("key", part.attribute())));
    if (refusal == null
        && key.sort() != null
        && key.sort().attribute().equals(key.partition().attribute())) {
      return new Refused(
          Reason.INVALID, "the partition key and the sort key must be different attributes");
    }
    return refusal;
  }

  private static @Nullable Refused ttlAttribute(@Nullable String name) {
    return name == null ? null : attribute("ttl", name);
  }

  private static @Nullable Refused attribute(String kind, String name) {
    int size = Bytes.utf8(name).size();
    return size == 0 || size > TableLimits.NAME_BYTES
        ? new Refused(
            Reason.INVALID,
            "the name of a %s attribute is 1 to %s bytes".formatted(kind, TableLimits.NAME_BYTES))
        : Refusals.ofText(name);
  }

  private static @Nullable Refused first(@Nullable Refused... refusals) {
    return first(Stream.of(refusals));
  }

  private static @Nullable Refused first(Stream<@Nullable Refused> refusals) {
    return refusals.filter(Objects::nonNull).findFirst().orElse(null);
  }
}
