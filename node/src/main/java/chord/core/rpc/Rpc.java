package chord.core.rpc;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.port.Scheduler;
import chord.core.port.Transport;
import chord.core.rpc.RpcMessage.Ack;
import chord.core.rpc.RpcMessage.Barred;
import chord.core.rpc.RpcMessage.Closing;
import chord.core.rpc.RpcMessage.Hello;
import chord.core.rpc.RpcMessage.Ping;
import chord.core.rpc.RpcMessage.Stranger;
import chord.core.rpc.RpcMessage.Welcome;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Requests and replies between nodes. A call ends exactly once, and never inline.
 *
 * <p>Being slow is kept apart from being gone. While calls are open a watchdog ticks; it pings any
 * peer that has been quiet for a while, and pings pass queued data. A peer that answers nothing for
 * the probe timeout is silent, and all calls to it fail at once. The watchdog counts its own ticks
 * rather than read the clock, so a pause of this process makes nobody else look dead.
 */
public final class Rpc {
  /** Answers one family of requests. It may reply later, or not at all. */
  public interface Handler<M> {
    void handle(Peer from, M request, Consumer<Message> reply);
  }

  private record Service<M>(Class<M> family, Handler<M> handler) {
    void handle(Envelope envelope, Consumer<Message> reply) {
      handler.handle(envelope.from(), family.cast(envelope.message()), reply);
    }
  }

  /** The contact is null in a hello, which is for whoever has the address. */
  private record Call(
      long id,
      String address,
      @Nullable Contact contact,
      long sentAtTick,
      long lateAtTick,
      Consumer<Message> done) {}

  private static final int TICKS_PER_TIMEOUT = 4;
  private static final int QUIET_TICKS_BEFORE_PING = 2;

  private final Peer self;
  private final Transport transport;
  private final Scheduler scheduler;
  private final Duration probeTimeout;
  private final Events events;
  private final Contacts contacts;
  private final Foreigners foreigners;
  private final List<Service<?>> services = new ArrayList<>();
  private final Map<Long, Call> calls = new LinkedHashMap<>();
  private @Nullable Charter charter;
  private long lastCall;
  private long tick;
  private boolean ticking;
  private boolean outcast;

  public Rpc(Peer self, Settings settings, Ports ports) {
    this.self = self;
    this.transport = ports.transport();
    this.scheduler = ports.scheduler();
    this.probeTimeout = settings.probeTimeout();
    this.events = ports.events();
    this.contacts = new Contacts(scheduler, ports.events());
    this.foreigners = new Foreigners(scheduler, ports.events());
    // Call numbers grow across restarts, so no reply is ever matched to a later process's call.
    this.lastCall = (long) self.generation() << 40;
    transport.listen(new Inbox());
  }

  /** Makes this node a member of a ring. Until then it can only greet. */
  public void belongTo(Charter charter) {
    this.charter = charter;
  }

  public Charter charter() {
    return requireNonNull(charter, "not a member of a ring yet");
  }

  public Peer self() {
    return self;
  }

  public Contacts contacts() {
    return contacts;
  }

  /** Whether a peer has said that this node was declared lost. It then hears nothing more. */
  public boolean isOutcast() {
    return outcast;
  }

  public int openCalls() {
    return calls.size();
  }

  /** A sentence for each node of another ring that was met lately. */
  public List<String> foreigners() {
    return foreigners.describe();
  }

  public <M extends Message> void serve(Class<M> family, Handler<M> handler) {
    services.add(new Service<>(family, handler));
  }

  /** Calls with the probe timeout as the limit, for requests that are answered from memory. */
  public void call(Peer to, Message request, Consumer<Message> done) {
    call(to, request, probeTimeout, done);
  }

  /** Hands {@code done} the reply, or a {@link Failure}. */
  public void call(Peer to, Message request, Duration limit, Consumer<Message> done) {
    Contact contact = contacts.of(to);
    open(contact.peer.address(), contact, request, limit, done);
  }

  /** Sends a request that wants no reply. */
  public void tell(Peer to, Message request) {
    send(contacts.freshest(to).address(), to.id(), 0, false, request);
  }

  /** Hands {@code done} a {@link Welcome} from whoever has the address, or a {@link Failure}. */
  public void greet(String address, Consumer<Message> done) {
    open(address, null, new Hello(), probeTimeout, done);
  }

  /** Tells every peer it has dealt with that this process is about to end. */
  public void close(Runnable done) {
    Set<Peer> untold = new LinkedHashSet<>(contacts.answering());
    untold.add(self);
    for (Peer peer : List.copyOf(untold)) {
      call(
          peer,
          new Closing(),
          reply -> {
            untold.remove(peer);
            if (untold.isEmpty()) {
              done.run();
            }
          });
    }
  }

  /** Finds out whether the peer answers; {@link #contacts} will know. */
  public void ping(Peer peer) {
    ping(contacts.of(peer));
  }

  private void ping(Contact contact) {
    if (contact.pingedAtTick != tick) {
      contact.pingedAtTick = tick;
      open(contact.peer.address(), contact, new Ping(), probeTimeout, reply -> {});
    }
  }

  private void open(
      String address,
      @Nullable Contact contact,
      Message request,
      Duration limit,
      Consumer<Message> done) {
    long ticks = TICKS_PER_TIMEOUT * limit.toNanos() / probeTimeout.toNanos() + 1;
    Call call = new Call(++lastCall, address, contact, tick, tick + ticks, done);
    calls.put(call.id(), call);
    keepTicking();
    send(address, contact == null ? null : contact.peer.id(), call.id(), false, request);
  }

  private void send(String address, @Nullable NodeId to, long call, boolean reply, Message body) {
    UUID ring = charter == null ? null : charter.ring();
    transport.send(address, new Envelope(ring, self, to, call, reply, body));
  }

  private void end(Call call, Message result) {
    if (calls.remove(call.id()) != null) {
      call.done().accept(result);
    }
  }

  private void keepTicking() {
    if (!ticking && !calls.isEmpty()) {
      ticking = true;
      scheduler.after(probeTimeout.dividedBy(TICKS_PER_TIMEOUT), this::onTick);
    }
  }

  private void onTick() {
    tick++;
    for (Call call : List.copyOf(calls.values())) {
      if (calls.containsKey(call.id())) {
        watch(call);
      }
    }
    ticking = false;
    keepTicking();
  }

  private void watch(Call call) {
    Contact contact = call.contact();
    long quiet = contact == null ? 0 : tick - Math.max(call.sentAtTick(), contact.heardAtTick);
    if (contact != null && quiet > TICKS_PER_TIMEOUT) {
      giveUpOn(call.address(), contact);
    } else if (tick >= call.lateAtTick()) {
      end(call, Failure.LATE);
    } else if (contact != null && quiet >= QUIET_TICKS_BEFORE_PING) {
      ping(contact);
    }
  }

  /** Fails the calls to an address: all of them, or those for one contact. */
  private void giveUpOn(String address, @Nullable Contact only) {
    List<Call> failed =
        calls.values().stream()
            .filter(call -> call.address().equals(address))
            .filter(call -> only == null || only.equals(call.contact()))
            .toList();
    for (Contact contact : only == null ? contacts.at(address) : List.of(only)) {
      // A node that has moved is not silent just because its old address is.
      if (contact.peer.address().equals(address) && !contact.peer.is(self)) {
        contacts.markSilent(contact);
      }
    }
    failed.forEach(call -> end(call, Failure.SILENT));
  }

  private void onRequest(Envelope envelope, Charter ours) {
    Peer from = envelope.from();
    Message request = envelope.message();
    Consumer<Message> reply =
        body -> {
          if (envelope.call() != 0) {
            send(from.address(), from.id(), envelope.call(), true, body);
          }
        };
    if (request instanceof Hello) {
      reply.accept(new Welcome(self, ours, contacts.barred()));
      return;
    }
    if (!ours.ring().equals(envelope.ring()) || !self.id().equals(envelope.to())) {
      reply.accept(new Stranger());
      return;
    }
    if (contacts.isBarred(from)) {
      reply.accept(new Barred());
      return;
    }
    Contact contact = contacts.of(from);
    if (request instanceof Ping) {
      reply.accept(new Ack());
    } else if (request instanceof Closing) {
      if (!from.is(self) && from.generation() == contact.peer.generation()) {
        contact.closedGeneration = from.generation();
        contacts.markSilent(contact);
      }
      reply.accept(new Ack());
    } else if (!request.isAtMostOnce() || contact.admitOnce(envelope.call())) {
      if (contact.isSilent()) {
        ping(contact); // Only a reply shows that the way there is open too.
      }
      for (Service<?> service : services) {
        if (service.family().isInstance(request)) {
          service.handle(envelope, reply);
        }
      }
    }
  }

  private void onReply(Envelope envelope) {
    Call call = calls.get(envelope.call());
    if (envelope.message() instanceof Barred && call != null && !outcast) {
      outcast = true;
      events.report(Event.OUTCAST, envelope.from());
    }
    if (envelope.message() instanceof Stranger || envelope.message() instanceof Barred) {
      if (call != null) {
        calls.remove(call.id());
        giveUpOn(call.address(), call.contact());
        call.done().accept(Failure.UNSENT);
      }
      return;
    }
    if (charter != null && charter.ring().equals(envelope.ring())) {
      contacts.markHeard(contacts.of(envelope.from()), tick);
    }
    if (call != null) {
      end(call, envelope.message());
    }
  }

  private final class Inbox implements Transport.Receiver {
    @Override
    public void receive(Envelope envelope) {
      UUID ring = envelope.ring();
      if (charter != null && ring != null && !ring.equals(charter.ring())) {
        foreigners.meet(envelope.from(), ring);
      }
      if (outcast || (envelope.isReply() && contacts.isBarred(envelope.from()))) {
        return;
      }
      if (envelope.isReply() && self.id().equals(envelope.to())) {
        onReply(envelope);
      } else if (!envelope.isReply() && charter != null) {
        onRequest(envelope, charter);
      }
    }

    @Override
    public void unsent(Envelope envelope) {
      Call call = envelope.isReply() ? null : calls.get(envelope.call());
      if (call != null) {
        end(call, Failure.UNSENT);
      }
    }

    @Override
    public void broken(String address) {
      giveUpOn(address, null);
    }
  }
}
