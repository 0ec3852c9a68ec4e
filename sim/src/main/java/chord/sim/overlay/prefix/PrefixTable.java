package chord.sim.overlay.prefix;

import chord.sim.overlay.OverlayNode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The routing table of Pastry and Tapestry. The slot at a level and a digit holds the nearest known
 * nodes whose ids have the owner's digits before that level, and then that digit. At each level the
 * slot of the owner's own digit is empty.
 */
public final class PrefixTable<N extends OverlayNode<N>> {
  /** A computed table takes the nearest of this many random candidates for each place. */
  public static final int SAMPLED = 16;

  private final long ownId;
  private final Digits digits;
  private final int slotSize;

  /** Level by level. A slot is made when it gets its first node. */
  private final List<@Nullable Nearest<N>> slots = new ArrayList<>();

  public PrefixTable(long ownId, Digits digits, int slotSize) {
    this.ownId = ownId;
    this.digits = digits;
    this.slotSize = slotSize;
  }

  /** No level from this one on has an entry. */
  public int levels() {
    return (slots.size() + digits.base() - 1) / digits.base();
  }

  /** The level at which another id belongs. */
  public int levelOf(long id) {
    return digits.shared(ownId, id);
  }

  /** The number of the slot in which another id belongs, counting level by level. */
  public int indexOf(long id) {
    return digits.slot(ownId, id);
  }

  /** A view of a slot's nodes, the nearest first. */
  public List<N> slot(int index) {
    Nearest<N> slot = find(index);
    return slot == null ? List.of() : slot.nodes();
  }

  public List<N> slot(int level, int digit) {
    return slot(level * digits.base() + digit);
  }

  public List<N> slotOf(long id) {
    return slot(indexOf(id));
  }

  public List<N> level(int level) {
    return entries(level, level + 1, slotSize);
  }

  /** The nearest node of each slot, at this level and the later ones. */
  public List<N> primariesFrom(int level) {
    return entries(level, levels(), 1);
  }

  public List<N> entries() {
    return entries(0, levels(), slotSize);
  }

  /** Whether the node would be a new entry. */
  public boolean admits(N node, long distance) {
    Nearest<N> slot = find(indexOf(node.id));
    return node.id != ownId && (slot == null || slot.admits(node, distance));
  }

  public void offer(N node, long distance) {
    if (node.id == ownId) {
      return;
    }
    int index = indexOf(node.id);
    Nearest<N> slot = find(index);
    if (slot == null) {
      while (slots.size() <= index) {
        slots.add(null);
      }
      slot = new Nearest<>(slotSize);
      slots.set(index, slot);
    }
    slot.offer(node, distance);
  }

  /** Returns whether it was an entry. */
  public boolean remove(N node) {
    Nearest<N> slot = find(indexOf(node.id));
    return slot != null && slot.remove(node);
  }

  private @Nullable Nearest<N> find(int index) {
    return index < slots.size() ? slots.get(index) : null;
  }

  private List<N> entries(int fromLevel, int toLevel, int mostOfSlot) {
    List<N> entries = new ArrayList<>();
    for (int index = fromLevel * digits.base(); index < toLevel * digits.base(); index++) {
      List<N> slot = slot(index);
      for (int rank = 0; rank < Math.min(mostOfSlot, slot.size()); rank++) {
        entries.add(slot.get(rank));
      }
    }
    return entries;
  }
}
