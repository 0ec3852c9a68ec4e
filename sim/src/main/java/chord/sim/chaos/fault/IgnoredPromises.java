package chord.sim.chaos.fault;

import chord.core.id.Point;
import chord.core.id.RangeMap;
import chord.core.port.Message;
import chord.core.replication.AcceptorState;
import chord.core.replication.Ballot;
import chord.core.replication.OwnerMessage.Holding;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Install;
import chord.core.replication.ReplicaMessage.Read;
import chord.core.replication.ReplicaMessage.Remove;
import chord.core.replication.ReplicaMessage.Select;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import java.util.HashMap;
import java.util.Map;

/**
 * Makes replicas ignore their promises: a deposed leader's requests are rewritten to carry the term
 * that their receiver has. Promises are also removed from replicas' reports, which would otherwise
 * end that leader's term.
 */
final class IgnoredPromises {
  /** The newest term that each address has been sent. */
  private final Map<String, RangeMap<Term>> installed = new HashMap<>();

  Message corrupt(String to, Message message) {
    RangeMap<Term> terms = installed.computeIfAbsent(to, address -> new RangeMap<>());
    if (message instanceof Confirm) {
      return Saboteur.forgedAck();
    } else if (message instanceof Holding holding) {
      return new Holding(
          holding.acceptorStates().stream()
              .map(
                  run ->
                      new RangeMap.Run<>(
                          run.range(),
                          new AcceptorState(
                              Ballot.FIRST, run.value().leader(), run.value().group())))
              .toList());
    } else if (message instanceof Install install) {
      Term term = install.group().term();
      terms.update(install.range(), old -> old == null || term.isAfter(old) ? term : old);
      return termAt(terms, install.range().first(), term).equals(term)
          ? message
          : Saboteur.forgedAck();
    } else if (message instanceof Write write) {
      return new Write(
          write.entries().stream()
              .map(
                  e ->
                      new Write.Entry(
                          termAt(terms, e.record().key().point(), e.term()), e.record()))
              .toList());
    } else if (message instanceof Read read) {
      return new Read(termAt(terms, read.key().point(), read.term()), read.key(), read.limit());
    } else if (message instanceof Remove remove) {
      return new Remove(
          termAt(terms, remove.records().get(0).key().point(), remove.term()), remove.records());
    } else if (message instanceof Digest digest) {
      return new Digest(termAt(terms, digest.span().range().first(), digest.term()), digest.span());
    } else if (message instanceof Select select) {
      return new Select(
          termAt(terms, select.span().low().point(), select.term()), select.span(), select.limit());
    }
    return message;
  }

  private static Term termAt(RangeMap<Term> terms, Point point, Term own) {
    Term term = terms.get(point);
    return term != null && term.ballot().excludes(own.ballot()) ? term : own;
  }
}
