package chord.client;

import chord.proto.HostPort;
import chord.proto.v1.Answer;
import chord.proto.v1.Greeting;
import chord.proto.v1.Route;
import com.google.protobuf.ByteString;
import io.grpc.ChannelCredentials;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A client's connections: which leads to a key's owner, in which order calls try the others, and
 * how long they wait for each.
 *
 * <p>Routes and greetings name nodes by id, so an owner is also found behind a given address that
 * it does not advertise, such as a container's published port.
 */
final class NodeChannels {
  private static final Duration MAX_HEDGE_DELAY = Duration.ofSeconds(1);

  /** How many learned peers a request may try once the given ones have failed. */
  private static final int SPARES = 2;

  private static final int MAX_LEARNED = 256;

  private final ClientSettings settings;
  private final ClientLoop loop;
  private final RingChoice ring;
  private final SendWindow window;
  private final List<NodeChannel> given;
  private final Map<String, NodeChannel> byAddress = new HashMap<>();
  private final Map<Long, NodeChannel> byNode = new LinkedHashMap<>();
  private final RouteCache routes = new RouteCache();
  private final ItemRouting items = new ItemRouting();
  private final long hedgeNanos;
  private NodeChannel first;
  private boolean reused;

  NodeChannels(ClientSettings settings, ClientLoop loop) {
    this.settings = settings;
    this.loop = loop;
    window = new SendWindow(loop);
    ring = new RingChoice(this, loop, settings.timeout());
    given =
        settings.peers().stream()
            .map(address -> new NodeChannel(address, true, this, loop))
            .toList();
    given.forEach(peer -> byAddress.put(peer.address().toString(), peer));
    first = given.get(0);
    // Every peer gets its turn within the first half of the timeout.
    hedgeNanos =
        Math.min(MAX_HEDGE_DELAY.toNanos(), settings.timeout().toNanos() / (2L * given.size()));
  }

  ChannelCredentials credentials() {
    return settings.credentials();
  }

  RingChoice ring() {
    return ring;
  }

  SendWindow window() {
    return window;
  }

  List<NodeChannel> given() {
    return given;
  }

  /**
   * The key's owner, if it can be asked now. Pipelines are opened from the second key on, so a
   * client that is made for one call pays nothing for them.
   */
  @Nullable NodeChannel ownerOf(ByteString key) {
    NodeChannel owner = findOwner(key);
    if (owner == null && reused) {
      first.openPipeline();
    }
    reused = true;
    return owner;
  }

  /** Whom to ask other than the owner. Only a request that can be piped may go to learned peers. */
  Queue<NodeChannel> inOrder(@Nullable NodeChannel owner, boolean piped) {
    List<NodeChannel> order = new ArrayList<>(given);
    Collections.rotate(order, -given.indexOf(first));
    if (piped) {
      byNode.values().stream()
          .filter(peer -> !peer.isGiven() && peer.isPiped() && !peer.equals(owner))
          .limit(SPARES)
          .forEach(order::add);
    }
    order.remove(owner);
    order.sort(Comparator.comparing(NodeChannel::isSilent));
    return new ArrayDeque<>(order);
  }

  void prefer(NodeChannel peer) {
    if (peer.isGiven()) {
      first = peer;
    }
  }

  void avoid(NodeChannel peer) {
    if (peer.equals(first)) {
      first = given.get((given.indexOf(peer) + 1) % given.size());
    }
  }

  /** How long a peer may be silent before the next is tried too. */
  long hedgeNanos() {
    return hedgeNanos;
  }

  /** Whether enough time is left for another peer to have a fair chance of answering. */
  boolean allowsAnotherTry(long deadline) {
    return !loop.isClosed() && deadline - System.nanoTime() > hedgeNanos;
  }

  ItemRouting items() {
    return items;
  }

  /** Takes note of an answer's route. */
  void learn(Answer answer) {
    if (settings.direct()) {
      routes.learn(answer.getRoute());
      if (answer.hasPartitioning()) {
        items.learn(answer.getPartitioning());
      }
    }
  }

  /** Whether to use a pipeline that has opened. */
  boolean admit(NodeChannel peer, Greeting greeting) {
    if (!ring.admits(greeting.getRingId())) {
      return false;
    }
    NodeChannel known = byNode.get(greeting.getNode());
    if (!peer.isGiven() && known != null && known.isPiped()) {
      return false;
    }
    byNode.put(greeting.getNode(), peer);
    return true;
  }

  /** Its routes go too, or each would have its address dialled, long after the node has gone. */
  void dismiss(NodeChannel peer) {
    routes.forget(peer.address().toString());
    byNode.values().remove(peer);
  }

  void close() {
    byAddress.values().forEach(NodeChannel::close);
    loop.close();
  }

  /** If the owner is known but cannot be asked now, this reaches out to it for later requests. */
  private @Nullable NodeChannel findOwner(ByteString key) {
    Route route = routes.find(key);
    if (route == null) {
      return null;
    }
    NodeChannel owner = byNode.get(route.getNode());
    if (owner != null && owner.isPiped()) {
      return owner;
    }
    given.forEach(NodeChannel::openPipeline);
    NodeChannel advertised = at(route.getAddress());
    if (advertised != null) {
      advertised.openPipeline();
    }
    return null;
  }

  private @Nullable NodeChannel at(String address) {
    NodeChannel peer = byAddress.get(address);
    if (peer != null) {
      return peer;
    }
    int most = given.size() + MAX_LEARNED;
    if (byAddress.size() >= most) {
      byAddress.values().removeIf(old -> !old.isGiven() && old.isIdle());
    }
    try {
      return byAddress.size() >= most
          ? null
          : byAddress.computeIfAbsent(
              address, text -> new NodeChannel(HostPort.parse(text), false, this, loop));
    } catch (IllegalArgumentException notAnAddress) {
      return null;
    }
  }
}
