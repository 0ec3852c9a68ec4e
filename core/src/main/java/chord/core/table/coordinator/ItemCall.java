package chord.core.table.coordinator;

import chord.core.Settings;
import chord.core.id.Bytes;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Span;
import chord.core.table.Item;
import chord.core.table.TableOutcome.Found;
import chord.core.table.TableOutcome.Mismatch;
import chord.core.table.TableOutcome.NotFound;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableOutcome.Written;
import chord.core.table.TableRequest;
import chord.core.table.TableRequest.OfItems;
import chord.core.table.eval.Refusals;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.leader.Definitions;
import chord.core.table.leader.TableCommandOutcome;
import org.jspecify.annotations.Nullable;

/**
 * A client's request about items. It uses any cached definition, since leaders refuse one that is
 * out of date. Only a fresh definition can be grounds for refusing the client.
 */
final class ItemCall {
  private final Settings settings;
  private final Definitions definitions;
  private final TableLayer.Call call;
  private final OfItems request;

  ItemCall(Settings settings, Definitions definitions, TableLayer.Call call, OfItems request) {
    this.settings = settings;
    this.definitions = definitions;
    this.call = call;
    this.request = request;
  }

  void start() {
    Definition cached = definitions.cached(request.table());
    if (cached == null || send(cached) != null) {
      reload();
    }
  }

  private void reload() {
    call.load(
        request.table(),
        fresh -> {
          Refused refusal = send(fresh);
          if (refusal != null) {
            call.end(refusal);
          }
        });
  }

  /** Sends the request on, or returns why not. */
  private @Nullable Refused send(Definition definition) {
    if (request instanceof TableRequest.OfItem ofItem) {
      return send(ItemCommands.of(definition, ofItem));
    } else if (!definition.isOpen()) {
      return Refusals.unknownTable(request.table());
    }
    TableRequest.Paged paged = (TableRequest.Paged) request;
    Refused refusal = PageQuery.fault(definition, paged);
    return refusal != null ? refusal : collect(PageQuery.of(definition, paged));
  }

  private @Nullable Refused collect(PageQuery query) {
    Span rest = query.rest();
    if (rest == null) {
      return new Refused(
          Reason.BAD_CURSOR,
          query.paging().after() == null
              ? "the cursor is not from this query or scan; start again without it"
              : "the key to start after lies outside what this query or scan covers");
    }
    new PageCollector(settings, call, query, this::onFailure).fetch(rest);
    return null;
  }

  private @Nullable Refused send(ItemCommands.Result result) {
    if (result instanceof ItemCommands.Made made) {
      call.send(made.command(), this::onOutcome);
      return null;
    }
    return ((ItemCommands.Unfit) result).refusal();
  }

  private void onOutcome(CommandOutcome outcome) {
    if (outcome instanceof CommandOutcome.Found found) {
      call.end(new Found(ItemFormat.item(found.value().bytes()), found.version()));
    } else if (outcome instanceof CommandOutcome.NotFound) {
      call.end(new NotFound());
    } else if (outcome instanceof CommandOutcome.Written written) {
      call.end(new Written(written.version()));
    } else if (outcome instanceof TableCommandOutcome.Replaced replaced) {
      call.end(
          new Written(
              replaced.version(), item(replaced.item()), item(replaced.old()), replaced.size()));
    } else if (outcome instanceof CommandOutcome.Mismatch mismatch) {
      call.end(new Mismatch(mismatch.present().map(value -> ItemFormat.item(value.bytes()))));
    } else if (outcome instanceof TableCommandOutcome.Rejected rejected) {
      call.end(rejected.refusal());
    } else {
      onFailure(outcome);
    }
  }

  private static @Nullable Item item(@Nullable Bytes stored) {
    return stored == null ? null : ItemFormat.item(stored);
  }

  private void onFailure(CommandOutcome outcome) {
    if (outcome instanceof TableCommandOutcome.Outdated) {
      reload();
    } else {
      call.fail(outcome);
    }
  }
}
