package chord.sim.overlay.kademlia;

import chord.sim.overlay.OverlayNode.Result;
import chord.sim.overlay.Traffic.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * The paper's node lookup. The origin sends FIND_NODE to the closest nodes that it has heard of,
 * alpha at a time, and their replies name closer ones.
 */
final class NodeLookup {
  private enum State {
    NEW,
    ASKED,
    ANSWERED,
    SILENT
  }

  private static final class Candidate {
    final KademliaNode node;
    final long distance;

    /** The length of the chain of replies through which the origin first heard of it. */
    final int hops;

    State state = State.NEW;

    Candidate(KademliaNode node, long key, int hops) {
      this.node = node;
      this.distance = node.id ^ key;
      this.hops = hops;
    }
  }

  private final KademliaNode origin;
  private final long key;
  private final Purpose purpose;
  private final int wanted;
  private final Consumer<Result<KademliaNode>> done;

  /** Every node heard of, the closest first. */
  private final List<Candidate> shortlist = new ArrayList<>();

  private int open;
  private int timeouts;
  private boolean ended;

  private NodeLookup(
      KademliaNode origin,
      long key,
      Purpose purpose,
      int wanted,
      Consumer<Result<KademliaNode>> done) {
    this.origin = origin;
    this.key = key;
    this.purpose = purpose;
    this.wanted = wanted;
    this.done = done;
  }

  /** Ends when the closest live node has answered, as FIND_VALUE ends at a node with the value. */
  static void findOwner(KademliaNode origin, long key, Consumer<Result<KademliaNode>> done) {
    NodeLookup lookup = new NodeLookup(origin, key, Purpose.LOOKUP, 1, done);
    Candidate itself = new Candidate(origin, key, 0);
    itself.state = State.ANSWERED;
    lookup.add(itself);
    lookup.start();
  }

  /** Ends when the k closest live nodes have answered, and so have heard of the origin. */
  static void findClosest(KademliaNode origin, long key, Runnable done) {
    new NodeLookup(origin, key, Purpose.UPKEEP, origin.parameters.width(), result -> done.run())
        .start();
  }

  private void start() {
    origin
        .table
        .closest(key, origin.parameters.width())
        .forEach(contact -> add(new Candidate(contact, key, 0)));
    advance();
  }

  private void advance() {
    List<Candidate> closest = closestLive();
    int answered = 0;
    while (answered < closest.size() && closest.get(answered).state == State.ANSWERED) {
      answered++;
    }
    if (answered >= Math.min(wanted, closest.size())) {
      ended = true;
      done.accept(
          closest.isEmpty()
              ? new Result<>(null, 0, timeouts)
              : new Result<>(closest.get(0).node, closest.get(0).hops, timeouts));
      return;
    }
    // Once the closest node has named none closer, all the rest are asked at once.
    int mostOpen = answered > 0 ? Integer.MAX_VALUE : origin.parameters.alpha();
    for (Candidate candidate : closest) {
      if (candidate.state == State.NEW && open < mostOpen) {
        ask(candidate);
      }
    }
  }

  private List<Candidate> closestLive() {
    int width = origin.parameters.width();
    List<Candidate> closest = new ArrayList<>(width);
    for (int index = 0; index < shortlist.size() && closest.size() < width; index++) {
      if (shortlist.get(index).state != State.SILENT) {
        closest.add(shortlist.get(index));
      }
    }
    return closest;
  }

  private void ask(Candidate candidate) {
    candidate.state = State.ASKED;
    open++;
    origin.ask(
        candidate.node,
        purpose,
        1,
        () -> candidate.node.findNode(origin, key),
        named -> {
          origin.heardFrom(candidate.node);
          for (KademliaNode node : named) {
            if (!node.equals(origin) && add(new Candidate(node, key, candidate.hops + 1))) {
              origin.heardOf(node);
            }
          }
          close(candidate, State.ANSWERED);
        },
        () -> {
          timeouts++;
          close(candidate, State.SILENT);
        });
  }

  private void close(Candidate candidate, State outcome) {
    candidate.state = outcome;
    open--;
    if (!ended) {
      advance();
    }
  }

  /** Returns whether it is new to the shortlist. */
  private boolean add(Candidate candidate) {
    long distance = candidate.distance;
    int low = 0;
    for (int high = shortlist.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (Long.compareUnsigned(shortlist.get(middle).distance, distance) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    boolean isNew = low == shortlist.size() || shortlist.get(low).distance != distance;
    if (isNew) {
      shortlist.add(low, candidate);
    }
    return isNew;
  }
}
