package chord.sim.overlay.prefix;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The few nodes with the shortest round trips of all that were offered, the nearest first. */
public final class Nearest<N> {
  private final List<N> nodes;
  private final long[] distances;

  public Nearest(int capacity) {
    nodes = new ArrayList<>(capacity);
    distances = new long[capacity];
  }

  /** A view, which later changes show through. */
  public List<N> nodes() {
    return Collections.unmodifiableList(nodes);
  }

  /** Whether the node would be a new member. */
  public boolean admits(N node, long distance) {
    int size = nodes.size();
    boolean fits = size < distances.length || (size > 0 && distance < distances[size - 1]);
    return fits && !nodes.contains(node);
  }

  public void offer(N node, long distance) {
    if (!admits(node, distance)) {
      return;
    }
    if (nodes.size() == distances.length) {
      nodes.remove(nodes.size() - 1);
    }
    int index = nodes.size();
    for (; index > 0 && distances[index - 1] > distance; index--) {
      distances[index] = distances[index - 1];
    }
    distances[index] = distance;
    nodes.add(index, node);
  }

  /** Returns whether it was a member. */
  public boolean remove(N node) {
    int index = nodes.indexOf(node);
    if (index >= 0) {
      nodes.remove(index);
      System.arraycopy(distances, index + 1, distances, index, nodes.size() - index);
    }
    return index >= 0;
  }
}
