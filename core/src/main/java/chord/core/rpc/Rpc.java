package chord.core.rpc;

import static java.util.Objects.requireNonNull;

import chord.core.Settings;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Event;
import chord.core.port.Events;
import chord.core.port.Message;
import chord.core.port.OneWay;
import chord.core.port.Ports;
import chord.core.port.Request;
import chord.core.port.Transport;
import chord.core.rpc.RpcMessage.Banned;
import chord.core.rpc.RpcMessage.Closing;
import chord.core.rpc.RpcMessage.Hello;
import chord.core.rpc.RpcMessage.Stranger;
import chord.core.rpc.RpcMessage.Unfounded;
import chord.core.rpc.RpcMessage.Welcome;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's end of the calls between nodes. It sends requests, and holds the state by which the
 * {@link Inbox} admits those of others. A call ends exactly once, and never inline.
 */
public final class Rpc {
  private final Peer self;
  private final Transport transport;
  private final Duration probeTimeout;
  private final Events events;
  private final AddressBook addressBook;
  private final FailureDetector failureDetector;
  private final Recoveries recoveries = new Recoveries(this);
  private final ReplicaCount replicas = new ReplicaCount(this);
  private final ForeignNodes foreigners;
  private final Calls calls;
  private final Inbox inbox;
  private @Nullable RingConfig ringConfig;
  private List<String> foundingSeeds = List.of();
  private @Nullable String whyRetired;
  private Verifier verifier = Verifier.NONE;
  private boolean serving;

  public Rpc(Peer self, Settings settings, Ports ports) {
    this.self = self;
    this.transport = ports.transport();
    this.probeTimeout = settings.probeTimeout();
    this.events = ports.events();
    this.addressBook = new AddressBook(ports.scheduler());
    this.failureDetector = new FailureDetector(addressBook, ports.scheduler(), events);
    this.foreigners = new ForeignNodes(ports.scheduler(), events);
    this.calls = new Calls(this, ports.scheduler(), probeTimeout);
    this.inbox = new Inbox(this, calls, foreigners);
    recoveries.addListener((before, after) -> retireIfBanned());
    transport.listen(inbox);
  }

  /** Has a node that is in no ring yet answer a hello with {@link Unfounded}. */
  public void offerToFound(List<String> seeds) {
    foundingSeeds = List.copyOf(seeds);
  }

  /** Makes this node a member of a ring. Until then it can only send hellos. */
  public void belongTo(RingConfig ringConfig) {
    this.ringConfig = ringConfig;
  }

  /** Has a member answer every request, and not just handshakes. */
  public void startServing() {
    serving = true;
  }

  /** Has this node send and answer nothing more until its process ends. */
  public void retire(String reason) {
    whyRetired = reason;
  }

  public void verifyWith(Verifier verifier) {
    this.verifier = verifier;
  }

  /**
   * Tells the listener the address of any node of another ring that takes this one for a member.
   */
  public void onStrayCall(Consumer<String> listener) {
    foreigners.listen(listener);
  }

  public RingConfig ringConfig() {
    return requireNonNull(ringConfig, "not a member of a ring yet");
  }

  /** How many copies the ring keeps of a key, as far as this node has heard. */
  public ReplicaCount replicas() {
    return replicas;
  }

  public Peer self() {
    return self;
  }

  public AddressBook addressBook() {
    return addressBook;
  }

  public FailureDetector failureDetector() {
    return failureDetector;
  }

  public Recoveries recoveries() {
    return recoveries;
  }

  /** Why this node has retired; null if it has not. */
  public @Nullable String whyRetired() {
    return whyRetired;
  }

  public int openCalls() {
    return calls.size();
  }

  /** A warning for each node of another ring that was met lately. */
  public List<String> foreigners() {
    return foreigners.describe();
  }

  /** Has the server handle the messages of the table's family. */
  public <S> void serve(DispatchTable<S> table, S server) {
    inbox.serve(table, server);
  }

  /** Calls with the probe timeout as the limit, for requests that are answered from memory. */
  public <R extends Message> void call(
      Peer to, Request<R> request, Consumer<? super R> onReply, Consumer<Message> otherwise) {
    call(to, request, probeTimeout, onReply, otherwise);
  }

  /**
   * Sends the request, and later runs one of the two callbacks.
   *
   * @param onReply gets a reply of the type that the request names
   * @param otherwise gets a {@link Failure}, or whatever else the peer answered: normally a refusal
   */
  public <R extends Message> void call(
      Peer to,
      Request<R> request,
      Duration limit,
      Consumer<? super R> onReply,
      Consumer<Message> otherwise) {
    Contact contact = request.isInPassing() ? addressBook.borrow(to) : addressBook.of(to);
    calls.open(contact, request, limit, onReply, otherwise);
  }

  public void tell(Peer to, OneWay message) {
    Contact contact = addressBook.meet(to, message);
    send((contact == null ? to : contact.peer).address(), to.id(), 0, false, message);
  }

  /** Hands {@code done} a {@link Welcome}, an {@link Unfounded} or a {@link Failure}. */
  public void greet(String address, Consumer<Message> done) {
    calls.openAt(address, null, new Hello(), done, done);
  }

  /**
   * Calls the peer at exactly the address given, with a request that {@link Message#isHandshake}.
   */
  public <R extends Message> void handshake(
      Peer to, Request<R> request, Consumer<? super R> onReply, Consumer<Message> otherwise) {
    calls.openAt(to.address(), to.id(), request, onReply, otherwise);
  }

  /** Tells every peer it has dealt with that this process is about to end. */
  public void close(Runnable done) {
    Set<Peer> untold = new LinkedHashSet<>(failureDetector.answering());
    untold.add(self);
    for (Peer peer : List.copyOf(untold)) {
      Consumer<Message> told =
          outcome -> {
            untold.remove(peer);
            if (untold.isEmpty()) {
              done.run();
            }
          };
      call(peer, new Closing(), told, told);
    }
  }

  /** Finds out whether the peer answers; the {@link #failureDetector} will know. */
  public void ping(Peer peer) {
    calls.ping(addressBook.of(peer));
  }

  /** Null until this node belongs to a ring. */
  @Nullable UUID ring() {
    return ringConfig == null ? null : ringConfig.ring();
  }

  boolean isServing() {
    return serving;
  }

  Verifier verifier() {
    return verifier;
  }

  Message answerHello() {
    if (ringConfig == null) {
      return foundingSeeds.isEmpty() ? new Stranger() : new Unfounded(self, foundingSeeds);
    }
    return serving ? new Welcome(self, ringConfig, recoveries.state()) : new Stranger();
  }

  void send(String address, @Nullable NodeId to, long call, boolean reply, Message body) {
    if (whyRetired == null) {
      // A banned node that cannot call the ring may still be able to hear it.
      boolean notice = !reply && to != null && recoveries.state().banned().contains(to);
      transmit(address, to, call, reply, notice ? new Banned(recoveries.state()) : body);
    }
  }

  /** Sends even if this node has retired. */
  void transmit(String address, @Nullable NodeId to, long call, boolean reply, Message body) {
    long revision = recoveries.state().revision();
    transport.send(
        address, new Envelope(ring(), self, verifier.ownMark(), revision, to, call, reply, body));
  }

  private void retireIfBanned() {
    if (recoveries.isBanned(self) && whyRetired == null) {
      retire("this node was declared lost; start it again with an empty data directory");
      events.report(Event.OUTCAST, self);
    }
  }
}
