package chord.core.rpc;

import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.port.Transport;
import chord.core.rpc.Calls.Call;
import chord.core.rpc.RpcMessage.Ack;
import chord.core.rpc.RpcMessage.AskRecoveries;
import chord.core.rpc.RpcMessage.Banned;
import chord.core.rpc.RpcMessage.Closing;
import chord.core.rpc.RpcMessage.Hello;
import chord.core.rpc.RpcMessage.Ping;
import chord.core.rpc.RpcMessage.Quiet;
import chord.core.rpc.RpcMessage.Recovered;
import chord.core.rpc.RpcMessage.Stranger;
import chord.core.rpc.RpcMessage.Unverified;
import chord.core.rpc.Verifier.Trust;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks each envelope that arrives, and hands a request to its handler or a reply to its call.
 *
 * <p>A request is refused if it is meant for another ring or node, or comes from a banned node, or
 * asks for a vote before its sender is verified. A second copy of one that must run at most once is
 * dropped.
 */
final class Inbox implements Transport.Receiver {
  /** A link of the chain of servers, each with its family of messages. */
  private record Service<S>(DispatchTable<S> table, S server, @Nullable Service<?> next) {
    void dispatch(Envelope envelope, Consumer<Message> reply) {
      if (!table.dispatch(server, envelope.from(), envelope.message(), reply) && next != null) {
        next.dispatch(envelope, reply);
      }
    }

    Service<S> then(Service<?> last) {
      return new Service<>(table, server, next == null ? last : next.then(last));
    }
  }

  private static final DispatchTable<Inbox> HANDLERS =
      DispatchTable.<Inbox>of(RpcMessage.class)
          .answer(Hello.class, (inbox, from, hello) -> inbox.rpc.answerHello())
          .answer(
              AskRecoveries.class, (inbox, from, ask) -> new Recovered(inbox.recoveries.state()))
          .answer(Ping.class, (inbox, from, ping) -> new Ack())
          .onOneWay(Quiet.class, (inbox, from, quiet) -> inbox.calls.suspect(quiet.peer()))
          .answer(Closing.class, (inbox, from, closing) -> inbox.onClosing(from))
          .build();

  private final Rpc rpc;
  private final Calls calls;
  private final Recoveries recoveries;
  private final ForeignNodes foreigners;
  private final DuplicateFilters duplicates = new DuplicateFilters();
  private @Nullable Service<?> services;

  Inbox(Rpc rpc, Calls calls, ForeignNodes foreigners) {
    this.rpc = rpc;
    this.calls = calls;
    this.recoveries = rpc.recoveries();
    this.foreigners = foreigners;
  }

  <S> void serve(DispatchTable<S> table, S server) {
    Service<S> last = new Service<>(table, server, null);
    services = services == null ? last : services.then(last);
  }

  @Override
  public void receive(Envelope envelope) {
    UUID ring = envelope.ring();
    if (ring != null && rpc.ring() != null && !isOfThisRing(envelope)) {
      foreigners.meet(envelope.from(), ring);
    } else if (ring != null) {
      foreigners.forget(envelope.from());
    }
    if (envelope.message() instanceof Banned banned) {
      // The call stays open, since a copy of its request may have been served before the ban.
      if (isOfThisRing(envelope) && isHeeded(envelope)) {
        recoveries.learn(banned.state());
      }
    } else if (rpc.whyRetired() != null) {
      passOnBans(envelope);
    } else if (knowsOfLaterRecovery(envelope)) {
      recoveries.catchUp(envelope.from(), envelope.recoveries(), () -> receive(envelope));
    } else if (!envelope.isReply()) {
      onRequest(envelope);
    } else if (isHeeded(envelope)) {
      onReply(envelope);
    }
  }

  @Override
  public void unsent(Envelope envelope) {
    Call<?> call = envelope.isReply() ? null : calls.get(envelope.call());
    if (call != null) {
      calls.end(call, Failure.UNSENT);
    }
  }

  @Override
  public void broken(String address) {
    calls.giveUpOn(address, null);
  }

  private void onRequest(Envelope envelope) {
    Peer from = envelope.from();
    Message request = envelope.message();
    Consumer<Message> reply =
        body -> {
          if (envelope.call() != 0) {
            rpc.send(from.address(), from.id(), envelope.call(), true, body);
          }
        };
    if (request instanceof Hello) {
      HANDLERS.dispatch(this, from, request, reply);
    } else if (!isOfThisRing(envelope)) {
      foreigners.onStrayCall(from.address());
      reply.accept(new Stranger());
    } else if (!rpc.self().id().equals(envelope.to())) {
      reply.accept(new Stranger());
    } else if (recoveries.isBanned(from)) {
      reply.accept(new Banned(recoveries.state()));
    } else if (request instanceof AskRecoveries) {
      HANDLERS.dispatch(this, from, request, reply);
    } else if (!request.isAtMostOnce() || duplicates.admitOnce(envelope)) {
      onFirstCopy(envelope, reply);
    }
  }

  /** Duplicates are dropped before this, or one copy could be refused and another acted on. */
  private void onFirstCopy(Envelope envelope, Consumer<Message> reply) {
    Message request = envelope.message();
    if (request.isHandshake()) {
      dispatch(envelope, reply);
    } else if (!rpc.isServing()) {
      reply.accept(new Stranger());
    } else if (mayAsk(rpc.verifier().judge(envelope.from(), envelope.mark()), request)) {
      Contact contact = rpc.addressBook().meet(envelope.from(), request);
      if (request instanceof RpcMessage) {
        HANDLERS.dispatch(this, envelope.from(), request, reply);
        return;
      }
      if (contact != null && contact.isSilent()) {
        calls.ping(contact); // Only a reply shows that the way there is open too.
      }
      dispatch(envelope, reply);
    } else {
      reply.accept(new Unverified());
    }
  }

  private static boolean mayAsk(Trust trust, Message request) {
    return trust == Trust.VERIFIED || (trust == Trust.UNVERIFIED && !request.isVote());
  }

  private void dispatch(Envelope envelope, Consumer<Message> reply) {
    if (services != null) {
      services.dispatch(envelope, reply);
    }
  }

  private Ack onClosing(Peer from) {
    Contact contact = rpc.addressBook().of(from);
    if (!from.is(rpc.self()) && from.generation() == contact.peer.generation()) {
      contact.closedGeneration = from.generation();
      rpc.failureDetector().markSilent(contact);
    }
    return new Ack();
  }

  private void onReply(Envelope envelope) {
    Call<?> call = calls.get(envelope.call());
    Message answer = envelope.message();
    if (answer instanceof Stranger) {
      if (call != null) {
        calls.endAsMisdirected(call);
      }
      return;
    }
    Trust trust = isOfThisRing(envelope) && !answer.isHandshake() ? hear(envelope) : null;
    if (call == null) {
      return;
    }
    if (answer instanceof Unverified) {
      calls.end(call, Failure.UNSENT);
    } else {
      // A vote that does not count has still had its effect on the voter.
      calls.end(call, call.forVote() && trust != Trust.VERIFIED ? Failure.LATE : answer);
    }
  }

  private Trust hear(Envelope reply) {
    Trust trust = rpc.verifier().judge(reply.from(), reply.mark());
    Contact contact = trust == Trust.MAYBE_CLONE ? null : rpc.addressBook().meet(reply.from());
    if (contact != null) {
      calls.heard(contact);
    }
    return trust;
  }

  /** Nodes that were cut off along with this one may have no other way to hear of the recovery. */
  private void passOnBans(Envelope envelope) {
    if (recoveries.isBanned(rpc.self()) && !envelope.isReply() && isOfThisRing(envelope)) {
      Peer to = envelope.from();
      rpc.transmit(to.address(), to.id(), envelope.call(), true, new Banned(recoveries.state()));
    }
  }

  /** Pings and handshakes are exempt, since they carry no ballots and must not wait. */
  private boolean knowsOfLaterRecovery(Envelope envelope) {
    return envelope.recoveries() > recoveries.state().revision()
        && !(envelope.message() instanceof RpcMessage || envelope.message().isHandshake())
        && isOfThisRing(envelope)
        && isHeeded(envelope);
  }

  private boolean isHeeded(Envelope envelope) {
    return rpc.self().id().equals(envelope.to()) && !recoveries.isBanned(envelope.from());
  }

  private boolean isOfThisRing(Envelope envelope) {
    UUID ring = rpc.ring();
    return ring != null && ring.equals(envelope.ring());
  }
}
