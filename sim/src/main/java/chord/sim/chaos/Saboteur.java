package chord.sim.chaos;

import static java.util.Objects.requireNonNull;

import chord.core.id.NodeId;
import chord.core.id.RangeMap;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.Ballot;
import chord.core.replication.Command.Modify;
import chord.core.replication.Decimal;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.Outcome;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.Holding;
import chord.core.replication.Pledge;
import chord.core.replication.ReplicaMessage;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Scan;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Span;
import chord.core.replication.Term;
import chord.core.replication.Value;
import chord.core.rpc.RpcMessage;
import chord.core.table.engine.TableAnswer.Verdict;
import chord.core.table.format.Keys;
import chord.sim.cluster.Machine;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Breaks one rule from outside the node, by corrupting its messages or its disk. */
final class Saboteur {
  private record Call(NodeId caller, long id) {}

  private final Break rule;
  private final Plan plan;
  private final Set<Term> jointTerms = new HashSet<>();
  private final Set<Call> sweepScans = new HashSet<>();
  private final Map<String, RangeMap<Term>> installed = new HashMap<>();

  Saboteur(Break rule, Plan plan) {
    this.rule = rule;
    this.plan = plan;
  }

  void onNewMachine(Machine machine) {
    if (rule == Break.FSYNC) {
      machine.disk().acknowledgeEarly(plan.beats(2));
    }
  }

  Envelope corrupt(String from, String to, Envelope envelope) {
    watch(to, envelope);
    Message message = envelope.message();
    Message result =
        switch (rule) {
          case SWEEP -> isSweepPage(envelope) ? new Scanned(List.of(), null) : message;
          case TOMBSTONE -> withoutDeletes(envelope);
          case PROMISE -> atInstalledTerm(to, message);
          case QUORUM -> message instanceof Write && !from.equals(to) ? forgedAck() : message;
          case RERUN -> isEveryTenthCount(message) ? new Bounce(null, List.of()) : message;
          case TOUCH -> withShorterTouch(message);
          case BACKFILL -> withoutItems(message);
          case CLEANING -> message instanceof Verdict ? new Verdict(false) : message;
          case ENTRIES -> withoutFirstEntry(message);
          case FSYNC -> message;
        };
    return envelope.carrying(result);
  }

  private static boolean isEveryTenthCount(Message message) {
    return message instanceof Outcome.Edited edited
        && Decimal.parse(edited.value().bytes()).orElse(1) % 10 == 0;
  }

  private Message withShorterTouch(Message message) {
    if (message instanceof Forward forward
        && forward.command() instanceof Modify modify
        && modify.edit() instanceof Edit.Touch touch
        && touch.expiresAt() != Value.FOREVER) {
      Edit shorter = new Edit.Touch(touch.expiresAt() - plan.beats(10).toMillis());
      return new Forward(new Modify(modify.key(), shorter, modify.condition()), forward.limit());
    }
    return message;
  }

  private void watch(String to, Envelope envelope) {
    if (envelope.message() instanceof Install install) {
      Term term = install.group().term();
      installed
          .computeIfAbsent(to, address -> new RangeMap<>())
          .update(install.range(), old -> old == null || term.isAfter(old) ? term : old);
      if (install.group().isJoint()) {
        jointTerms.add(term);
      }
    } else if (envelope.message() instanceof Scan scan
        && !scan.withValues()
        && jointTerms.contains(scan.term())) {
      sweepScans.add(new Call(envelope.from().id(), envelope.call()));
    }
  }

  private boolean isSweepPage(Envelope envelope) {
    return envelope.message() instanceof Scanned
        && sweepScans.contains(new Call(requireNonNull(envelope.to()), envelope.call()));
  }

  private static Message withoutFirstEntry(Message message) {
    return message instanceof Outcome.Listing page
            && !page.records().isEmpty()
            && page.records().get(0).key().space() == Keys.ENTRIES
        ? new Outcome.Listing(page.records().subList(1, page.records().size()), page.next())
        : message;
  }

  private static Message withoutItems(Message message) {
    if (message instanceof Select select
        && !select.withValues()
        && select.span().space() == Keys.ITEMS) {
      Span span = select.span();
      return new Select(
          select.term(),
          new Span(span.low(), span.low(), Keys.ITEMS, span.prefix(), false, 1, 0),
          0);
    }
    return message;
  }

  private Message withoutDeletes(Envelope envelope) {
    Message message = envelope.message();
    if (message instanceof Scanned page && isSweepPage(envelope)) {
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

  /**
   * Dresses a request up in whatever term its receiver has, so that no promise stops it. Nor do
   * replicas report their promises, which would end a beaten leader just the same.
   */
  private Message atInstalledTerm(String to, Message message) {
    if (message instanceof ReplicaMessage.Confirm) {
      return forgedAck();
    }
    if (message instanceof Holding holding) {
      return new Holding(
          holding.pledges().stream()
              .map(
                  run ->
                      new RangeMap.Run<>(
                          run.range(),
                          new Pledge(Ballot.FIRST, run.value().leader(), run.value().group())))
              .toList());
    }
    if (message instanceof Write write) {
      return new Write(
          write.entries().stream()
              .map(e -> new Write.Entry(termAt(to, e.record().key(), e.term()), e.record()))
              .toList());
    }
    return message instanceof Read read
        ? new Read(termAt(to, read.key(), read.term()), read.key(), read.limit())
        : message;
  }

  private Term termAt(String address, Key key, Term own) {
    Term term = installed.getOrDefault(address, new RangeMap<>()).get(key.point());
    return term != null && term.ballot().excludes(own.ballot()) ? term : own;
  }

  /** A ping is acked just as a write is, and stores nothing. */
  private static Message forgedAck() {
    return new RpcMessage.Ping();
  }
}
