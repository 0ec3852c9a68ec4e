package chord.core.table.coordinator;

import static chord.core.table.eval.Refusals.quote;

import chord.core.table.KeySchema;
import chord.core.table.LabelChange;
import chord.core.table.TableLimits;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.OfTable;
import chord.core.table.eval.DefinitionChecks;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.Keyspace;
import chord.core.table.format.Keyspace.State;
import chord.core.table.format.TableKeys;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Works out what a client's request makes of a table's definition. */
final class DefinitionEdits {
  sealed interface Result {}

  /** The definition to store. It equals the old one if the request has been carried out before. */
  record Edited(Definition definition) implements Result {}

  record Rejected(Refused refusal) implements Result {}

  /** An earlier schema change must end first. */
  record NotYet(String reason) implements Result {}

  /** Bounds a definition, however fast tables and indexes are added and dropped. */
  private static final int MOST_KEYSPACES = 200;

  private static final NotYet STILL_DROPPING =
      new NotYet("an earlier drop under this name has not finished");

  private final RandomGenerator random;
  private final LongSupplier timeMillis;

  DefinitionEdits(RandomGenerator random, LongSupplier timeMillis) {
    this.random = random;
    this.timeMillis = timeMillis;
  }

  Result apply(OfTable request, Definition old) {
    Keyspace items = old.items();
    if (request instanceof TableRequest.CreateTable create) {
      return create(create, old);
    } else if (items != null && request instanceof TableRequest.DropTable) {
      return close(old, items);
    } else if (items == null || !old.isOpen()) {
      return new Rejected(Refusals.unknownTable(request.table()));
    } else if (request instanceof TableRequest.SetTtlAttribute set) {
      return setTtl(old, items, set.attribute());
    }
    Result result = new Edited(old);
    if (request instanceof TableRequest.AddIndex add) {
      result = add(old, Keyspace.index(newId(), add.index(), add.key()));
    } else if (request instanceof TableRequest.DropIndex drop) {
      Keyspace index = old.named(drop.index());
      result =
          index == null
              ? new Rejected(Refusals.unknownIndex(drop.table(), drop.index()))
              : close(old, index);
    }
    return result instanceof Edited edited
        ? relabel(edited.definition(), ((TableRequest.WithLabels) request).labels())
        : result;
  }

  /** No item can be written without the indexes being known, so they need no backfill. */
  private Result create(TableRequest.CreateTable create, Definition old) {
    Result result = add(old, Keyspace.items(newId(), create.key(), create.ttlAttribute()));
    for (TableRequest.NewIndex index : create.indexes()) {
      if (result instanceof Edited edited) {
        Keyspace ready = Keyspace.index(newId(), index.name(), index.key()).in(State.READY);
        result = add(edited.definition(), ready);
      }
    }
    return result instanceof Edited edited
        ? relabel(
            edited.definition().created(timeMillis.getAsLong()),
            new LabelChange(create.labels(), List.of()))
        : result;
  }

  private static Result add(Definition old, Keyspace keyspace) {
    Keyspace namesake = old.named(keyspace.index());
    String table = "table " + quote(old.name());
    KeySchema.Part clash = clash(old, keyspace.key());
    String ttl = (keyspace.isIndex() ? old.ttl() : keyspace.ttl()).attribute();
    if (namesake != null && namesake.state() == State.CLOSING) {
      return STILL_DROPPING;
    } else if (namesake != null && keyspace.isIndex()) {
      return refuse(
          Reason.INDEX_EXISTS, table + " already has an index " + quote(keyspace.index()));
    } else if (namesake != null) {
      return refuse(Reason.TABLE_EXISTS, table + " already exists");
    } else if (clash != null) {
      String type = clash.type().name().toLowerCase(Locale.ROOT);
      return refuse(
          Reason.WRONG_KEY_TYPE,
          "%s has the type %s in another key of %s; give it that type here too"
              .formatted(quote(clash.attribute()), type, table));
    } else if (ttl != null && !keyspace.key().admitsNumberIn(ttl)) {
      return ttlKeyIsNoNumber(old, ttl);
    } else if (old.indexes().size() >= TableLimits.INDEXES) {
      return new Rejected(DefinitionChecks.TOO_MANY_INDEXES);
    }
    return old.keyspaces().size() >= MOST_KEYSPACES
        ? STILL_DROPPING
        : new Edited(old.with(keyspace));
  }

  private static Result close(Definition old, Keyspace keyspace) {
    return new Edited(
        keyspace.state() == State.CLOSING ? old : old.with(keyspace.in(State.CLOSING)));
  }

  /** Turning it off may cut turning it on short, but is itself always carried to its end. */
  private static Result setTtl(Definition old, Keyspace items, @Nullable String attribute) {
    String present = items.ttl().attribute();
    if (Objects.equals(attribute, present)) {
      return new Edited(old);
    } else if (attribute != null && present != null) {
      return refuse(
          Reason.INVALID,
          "the items of table %s expire by %s; turn that off before naming another attribute"
              .formatted(quote(old.name()), quote(present)));
    } else if (attribute != null && !liveKeys(old).allMatch(key -> key.admitsNumberIn(attribute))) {
      return ttlKeyIsNoNumber(old, attribute);
    } else if (attribute != null && items.state() == State.UPDATING_TTL) {
      return new NotYet("expiry is still being turned off for this table");
    }
    return new Edited(old.with(items.expiringBy(attribute)));
  }

  private static Result relabel(Definition definition, LabelChange change) {
    if (change.expected() != null && !change.expected().equals(definition.labels())) {
      return refuse(
          Reason.LABELS_DIFFER,
          "the labels of table " + quote(definition.name()) + " have changed");
    }
    Map<String, String> labels = change.applyTo(definition.labels());
    Refused refusal = DefinitionChecks.ofLabels(labels);
    return refusal == null ? new Edited(definition.withLabels(labels)) : new Rejected(refusal);
  }

  /** A part of a live key that gives one of the new key's attributes another type. */
  private static KeySchema.@Nullable Part clash(Definition definition, KeySchema key) {
    return liveKeys(definition)
        .flatMap(other -> other.parts().stream())
        .filter(old -> !key.parts().contains(old))
        .filter(old -> key.parts().stream().anyMatch(p -> p.attribute().equals(old.attribute())))
        .findFirst()
        .orElse(null);
  }

  private static Stream<KeySchema> liveKeys(Definition definition) {
    return definition.keyspaces().stream()
        .filter(keyspace -> keyspace.isServed() || keyspace.isBackfilling())
        .map(Keyspace::key);
  }

  private static Result ttlKeyIsNoNumber(Definition definition, String attribute) {
    return refuse(
        Reason.WRONG_KEY_TYPE,
        "%s can be both a key and the ttl attribute of table %s only with the type number"
            .formatted(quote(attribute), quote(definition.name())));
  }

  private static Result refuse(Reason reason, String message) {
    return new Rejected(new Refused(reason, message));
  }

  /** Never zero, which {@link TableKeys#keyspaceOf} gives for a key in no keyspace. */
  private long newId() {
    return random.nextLong() | 1;
  }
}
