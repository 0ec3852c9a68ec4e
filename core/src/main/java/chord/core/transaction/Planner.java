package chord.core.transaction;

import static java.util.Objects.requireNonNull;

import chord.core.clock.RingClock;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage;
import chord.core.replication.Ttl;
import chord.core.rpc.AllOf;
import chord.core.table.TableOutcome.Reason;
import chord.core.table.TableOutcome.Refused;
import chord.core.table.TableRequest;
import chord.core.table.coordinator.ItemCommands;
import chord.core.table.format.Definition;
import chord.core.table.leader.Definitions;
import chord.core.transaction.TransactionOutcome.Invalid;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Turns a transaction's operations into {@link Step}s: it finds each item's key by its table's
 * definition, and gives each ttl its deadline. Any cached definition will do, since leaders refuse
 * one that is out of date. Only a fresh one can be grounds for refusing the client.
 */
final class Planner {
  private final Definitions definitions;
  private final RingClock clock;

  Planner(Definitions definitions, RingClock clock) {
    this.definitions = definitions;
    this.clock = clock;
  }

  /** Hands over the steps, or else a verdict or a failure. May do so inline. */
  void plan(List<Operation> operations, Consumer<List<Step>> then, Consumer<Message> stopped) {
    Map<String, Definition> known = new HashMap<>();
    List<String> tables = tablesOf(operations);
    for (String table : tables) {
      Definition cached = definitions.cached(table);
      if (cached == null) {
        planAfresh(operations, then, stopped);
        return;
      }
      known.put(table, cached);
    }
    build(
        operations,
        known,
        then,
        tables.isEmpty() ? stopped : why -> planAfresh(operations, then, stopped));
  }

  /** The same, by definitions that are read now. */
  void planAfresh(
      List<Operation> operations, Consumer<List<Step>> then, Consumer<Message> stopped) {
    Map<String, Definition> known = new HashMap<>();
    List<CommandOutcome> failures = new ArrayList<>();
    AllOf.Step<String> load =
        (table, loaded, failed) ->
            definitions.load(
                table,
                fresh -> {
                  known.put(table, fresh);
                  loaded.run();
                },
                why -> {
                  failures.add(why);
                  failed.run();
                });
    AllOf.run(
        tablesOf(operations),
        load,
        () -> build(operations, known, then, stopped),
        () -> stopped.accept(failures.get(0)));
  }

  private static List<String> tablesOf(List<Operation> operations) {
    Set<String> tables = new LinkedHashSet<>();
    for (Operation operation : operations) {
      if (operation instanceof Operation.OnItem on) {
        tables.add(on.request().table());
      }
    }
    return List.copyOf(tables);
  }

  private void build(
      List<Operation> operations,
      Map<String, Definition> known,
      Consumer<List<Step>> then,
      Consumer<Message> stopped) {
    List<Step> steps = new ArrayList<>(operations.size());
    Set<Key> keys = new HashSet<>();
    for (Operation operation : operations) {
      Command command;
      if (operation instanceof Operation.OnItem on) {
        TableRequest.OfItem request = on.request();
        ItemCommands.Result made =
            ItemCommands.of(requireNonNull(known.get(request.table())), request);
        if (made instanceof ItemCommands.Unfit unfit) {
          stopped.accept(new Invalid(steps.size(), unfit.refusal()));
          return;
        }
        command = ((ItemCommands.Made) made).command();
      } else {
        command = ((Operation.OnKey) operation).command();
      }
      if (Ttl.isIn(command)) {
        OptionalLong now = clock.latest();
        if (now.isEmpty()) {
          stopped.accept(withoutTime(clock));
          return;
        }
        command = Ttl.resolve(command, now.getAsLong());
      }
      if (!keys.add(command.key())) {
        String twice = "an earlier operation has the same key; a transaction takes each key once";
        stopped.accept(new Invalid(steps.size(), new Refused(Reason.INVALID, twice)));
        return;
      }
      steps.add(new Step(steps.size(), operation, command));
    }
    then.accept(steps);
  }

  /** The answer while the ring's time is not known. That normally lasts one round trip. */
  static Message withoutTime(RingClock clock) {
    return clock.isCutOff()
        ? new CommandOutcome.Unavailable(RingClock.CUT_OFF)
        : new OwnerMessage.NotLeader(null, List.of());
  }
}
