package chord.sim.overlay.prefix;

import chord.sim.overlay.OverlayNode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** All live members in the order of their ids. Only the simulator sees this, and never a node. */
public final class LiveNodes<N extends OverlayNode<N>> {
  private final List<N> nodes = new ArrayList<>();
  private final Set<N> removed = new HashSet<>();
  private long[] ids = {};

  /** Changes come in long runs, so they are sorted in only when a question follows. */
  private boolean changed;

  public void add(N node) {
    nodes.add(node);
    changed = true;
  }

  public void remove(N node) {
    removed.add(node);
    changed = true;
  }

  public int size() {
    return ids().length;
  }

  public boolean contains(N node) {
    return Arrays.binarySearch(ids(), node.id) >= 0;
  }

  /** The node that lies this many steps round the ring from the first one at or after the key. */
  public N from(long key, int steps) {
    return nodes.get(Math.floorMod(indexFrom(key) + steps, size()));
  }

  /**
   * The node that is left when each digit in turn is narrowed to the key's, or if no node has that,
   * to the next higher one that some node has, wrapping round.
   */
  public @Nullable N root(long key, Digits digits) {
    List<N> left = size() == 0 ? List.of() : nodes;
    for (int level = 0; left.size() > 1; level++) {
      long prefix = left.get(0).id;
      left = List.of();
      for (int digit = digits.digit(key, level); left.isEmpty(); digit++) {
        left = withPrefix(digits.with(prefix, level, digit % digits.base()), level + 1, digits);
      }
    }
    return left.isEmpty() ? null : left.get(0);
  }

  /** For each slot of this member's table that some node fits, all the nodes that fit it. */
  public List<List<N>> candidatesBySlot(N node, Digits digits) {
    List<List<N>> slots = new ArrayList<>();
    int others = size() - 1;
    for (int level = 0; others > 0; level++) {
      for (int digit = 0; digit < digits.base(); digit++) {
        List<N> fitting = withPrefix(digits.with(node.id, level, digit), level + 1, digits);
        if (digit != digits.digit(node.id, level) && !fitting.isEmpty()) {
          slots.add(fitting);
          others -= fitting.size();
        }
      }
    }
    return slots;
  }

  /** This many different nodes of the list, or all of a shorter one. */
  public static <N> Collection<N> sample(List<N> nodes, int count, RandomGenerator random) {
    if (nodes.size() <= count) {
      return nodes;
    }
    Set<N> sample = new LinkedHashSet<>();
    while (sample.size() < count) {
      sample.add(nodes.get(random.nextInt(nodes.size())));
    }
    return sample;
  }

  /** A prefix of one digit or more fixes the sign, so its ids are adjacent in signed order. */
  private List<N> withPrefix(long id, int length, Digits digits) {
    int bits = length * digits.bits();
    long rest = bits < Long.SIZE ? -1L >>> bits : 0;
    int last = Arrays.binarySearch(ids(), id | rest);
    return nodes.subList(indexFrom(id & ~rest), last >= 0 ? last + 1 : -last - 1);
  }

  private int indexFrom(long key) {
    int index = Arrays.binarySearch(ids(), key);
    return index >= 0 ? index : -index - 1;
  }

  private long[] ids() {
    if (changed) {
      nodes.removeAll(removed);
      removed.clear();
      nodes.sort(Comparator.comparingLong(node -> node.id));
      ids = nodes.stream().mapToLong(node -> node.id).toArray();
      changed = false;
    }
    return ids;
  }
}
