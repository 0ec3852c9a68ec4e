package chord.sim.chaos.fault;

import static java.util.Objects.requireNonNull;

import chord.core.ap.HintMessage;
import chord.core.clock.ClockMessage.Time;
import chord.core.id.NodeId;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.AsciiNumber;
import chord.core.replication.Command;
import chord.core.replication.Command.Modify;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.ReadBudget;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Span;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.rpc.RpcMessage;
import chord.core.table.Expectation;
import chord.core.table.format.TableKeys;
import chord.core.table.leader.TableCommand;
import chord.core.table.leader.TableCommandOutcome.Checked;
import chord.core.watch.WatchMessage;
import chord.core.watch.WatchMessage.Updates;
import chord.sim.cluster.Machine;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Breaks one rule from outside the node, by corrupting its messages or its disk. */
public final class Saboteur {
  private record Call(NodeId caller, long id) {}

  private final Break rule;
  private final Plan plan;
  private final List<Machine> machines = new ArrayList<>();
  private final Set<Term> jointTerms = new HashSet<>();
  private final Set<Call> copyScans = new HashSet<>();
  private final IgnoredPromises promises = new IgnoredPromises();
  private final IgnoredIntents intents = new IgnoredIntents();

  private final Set<Call> refused = new HashSet<>();
  private final Map<Call, Key> written = new HashMap<>();
  private final Map<Key, Message> firstMismatches = new HashMap<>();
  private int changes;
  private boolean healed;
  private @Nullable String refuser;

  public Saboteur(Break rule, Plan plan) {
    this.rule = rule;
    this.plan = plan;
  }

  public void onNewMachine(Machine machine) {
    machines.add(machine);
    if (rule == Break.FSYNC) {
      machine.disk().acknowledgeEarly(plan.beats(2));
    }
  }

  public void onHealed() {
    healed = true;
  }

  public Envelope corrupt(String from, String to, Envelope envelope) {
    watch(envelope);
    Message message = envelope.message();
    Message result =
        switch (rule) {
          case SWEEP -> isCopyPage(envelope) ? new Scanned(List.of(), null) : message;
          case TOMBSTONE -> withoutDeletes(envelope);
          case PROMISE -> promises.corrupt(to, message);
          case QUORUM -> message instanceof Write && !from.equals(to) ? forgedAck() : message;
          case RERUN -> isEveryTenthCount(message) ? new NotLeader(null, List.of()) : message;
          case TOUCH -> withShorterTouch(message);
          case CLOCK -> message instanceof Time time ? asOwnClock(to, time) : message;
          case BACKFILL -> withoutItems(message);
          case CLEANING ->
              message instanceof Checked checked
                  ? new Checked(false, checked.itemExpiresAt())
                  : message;
          case ENTRIES -> withoutFirstEntry(message);
          case ENTRY_DEADLINE -> withoutItemDeadline(message);
          case CONDITION -> withoutCondition(message);
          case MISMATCH -> withFirstMismatch(envelope, Command.Update.class);
          case ITEM_MISMATCH -> withFirstMismatch(envelope, TableCommand.WriteItem.class);
          case REFUSAL -> refusing(to, envelope, Command.Update.class);
          case ITEM_REFUSAL -> refusing(to, envelope, TableCommand.WriteItem.class);
          case INTENT -> intents.overwrite(envelope);
          case COMMIT -> intents.commitEarly(envelope);
          case EVENT -> message instanceof Updates news ? withoutSomeChanges(news) : message;
          case HINT -> message instanceof HintMessage.Hold ? forgedAck() : message;
          case SIBLING -> DroppedSiblings.withoutFirst(message);
          case CONTEXT -> DroppedSiblings.withoutContext(message);
          case FSYNC -> message;
        };
    return envelope.carrying(result);
  }

  private static Message withoutItemDeadline(Message message) {
    return message instanceof Forward forward
            && forward.command() instanceof TableCommand.PutEntry put
        ? new Forward(
            new TableCommand.PutEntry(put.table(), put.key(), Value.FOREVER), forward.limit())
        : message;
  }

  private Message withoutSomeChanges(Updates news) {
    List<WatchMessage.Update> kept = new ArrayList<>();
    for (WatchMessage.Update update : news.updates()) {
      if (!(update instanceof WatchMessage.Changed) || ++changes % 5 != 0) {
        kept.add(update);
      }
    }
    return new Updates(kept);
  }

  private static Message withoutCondition(Message message) {
    return message instanceof Forward forward
            && forward.command() instanceof TableCommand.WriteItem write
        ? new Forward(
            new TableCommand.WriteItem(
                write.table(),
                write.key(),
                write.item(),
                write.update(),
                Expectation.NONE,
                false,
                write.returning()),
            ReadBudget.NO_LIMIT)
        : message;
  }

  private Message withFirstMismatch(Envelope envelope, Class<? extends Command> writes) {
    Message message = envelope.message();
    if (message instanceof Forward forward && writes.isInstance(forward.command())) {
      written.put(new Call(envelope.from().id(), envelope.call()), forward.command().key());
    } else if (message instanceof CommandOutcome.Mismatch) {
      Key key = written.get(new Call(requireNonNull(envelope.to()), envelope.call()));
      return key == null ? message : firstMismatches.computeIfAbsent(key, first -> message);
    }
    return message;
  }

  /** The first leader to be sent such a write never sees one, and its answers become refusals. */
  private Message refusing(String to, Envelope envelope, Class<? extends Command> writes) {
    if (envelope.isReply()
        && envelope.to() != null
        && refused.contains(new Call(envelope.to(), envelope.call()))) {
      return new CommandOutcome.Unavailable("this leader takes no writes");
    }
    if (healed
        && envelope.message() instanceof Forward forward
        && writes.isInstance(forward.command())
        && (refuser == null || refuser.equals(to))) {
      refuser = to;
      refused.add(new Call(envelope.from().id(), envelope.call()));
      return forgedAck();
    }
    return envelope.message();
  }

  private static boolean isEveryTenthCount(Message message) {
    return message instanceof CommandOutcome.Edited edited
        && AsciiNumber.parse(edited.value().bytes()).orElse(1) % 10 == 0;
  }

  private Message withShorterTouch(Message message) {
    if (message instanceof Forward forward
        && forward.command() instanceof Modify modify
        && modify.edit() instanceof Edit.Touch touch
        && touch.expiresAt() != Value.FOREVER) {
      Edit shorter =
          new Edit.Touch(touch.expiresAt() - plan.beats(10).toMillis(), touch.withBytes());
      return new Forward(new Modify(modify.key(), shorter, modify.condition()), forward.limit());
    }
    return message;
  }

  private Message asOwnClock(String address, Time time) {
    for (Machine machine : machines) {
      if (machine.address().equals(address) && machine.host() != null) {
        return new Time(machine.host().wallMillis(), time.trust());
      }
    }
    return time;
  }

  private void watch(Envelope envelope) {
    if (envelope.message() instanceof Install install && install.group().isJoint()) {
      jointTerms.add(install.group().term());
    } else if (envelope.message() instanceof Select select
        && select.span().space() == Span.EVERY_SPACE
        && jointTerms.contains(select.term())) {
      copyScans.add(new Call(envelope.from().id(), envelope.call()));
    }
  }

  private boolean isCopyPage(Envelope envelope) {
    return envelope.message() instanceof Scanned
        && copyScans.contains(new Call(requireNonNull(envelope.to()), envelope.call()));
  }

  private static Message withoutFirstEntry(Message message) {
    return message instanceof CommandOutcome.Listing page
            && !page.records().isEmpty()
            && page.records().get(0).key().space() == TableKeys.ENTRIES
        ? new CommandOutcome.Listing(page.records().subList(1, page.records().size()), page.next())
        : message;
  }

  private static Message withoutItems(Message message) {
    if (message instanceof Select select
        && !select.withValues()
        && select.span().space() == TableKeys.ITEMS) {
      Span span = select.span();
      return new Select(
          select.term(),
          new Span(span.low(), span.low(), TableKeys.ITEMS, span.prefix(), false, 1, 0),
          0);
    }
    return message;
  }

  private Message withoutDeletes(Envelope envelope) {
    Message message = envelope.message();
    if (message instanceof Scanned page && isCopyPage(envelope)) {
      return new Scanned(
          page.records().stream().filter(r -> !r.isTombstone()).toList(), page.next());
    }
    return message instanceof Write write
        ? new Write(
            write.entries().stream()
                .filter(e -> !e.record().isTombstone() || !jointTerms.contains(e.term()))
                .toList())
        : message;
  }

  /** A ping is acked just as a write is, and stores nothing. */
  static Message forgedAck() {
    return new RpcMessage.Ping();
  }
}
