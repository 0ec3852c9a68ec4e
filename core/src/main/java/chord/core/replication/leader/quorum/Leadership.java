package chord.core.replication.leader.quorum;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Group;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ranges that this node believes it leads. The replicas' promises decide whether it does. */
public final class Leadership {
  private record Lead(WonBallot wonBallot, Group group) {}

  private final RangeMap<Lead> leads = new RangeMap<>();
  private Consumer<Range> onLoss;
  private Consumer<Range> onTakeover = range -> {};

  public Leadership(Consumer<Range> onLoss) {
    this.onLoss = onLoss;
  }

  public void onTakeover(Consumer<Range> listener) {
    onTakeover = onTakeover.andThen(listener);
  }

  public void onLoss(Consumer<Range> listener) {
    onLoss = onLoss.andThen(listener);
  }

  /** The range to start new work on, if any. One whose ballot has run out is given up. */
  public @Nullable LedRange at(Point point) {
    Run<Lead> run = leads.runAt(point);
    if (run != null && run.value().wonBallot().isSpent()) {
      drop(run.range());
      return null;
    }
    return run == null ? null : led(run);
  }

  /** Whether all of the led range is still led, at the same term. */
  public boolean holds(LedRange led) {
    LedRange now = at(led.range().first());
    return now != null && now.term().equals(led.term()) && now.range().contains(led.range());
  }

  public List<LedRange> overlapping(Range range) {
    List<LedRange> overlapping = new ArrayList<>();
    for (Run<Lead> run : leads.overlapping(range)) {
      overlapping.add(led(run));
    }
    return overlapping;
  }

  public List<Range> gaps(Range range) {
    return leads.gaps(range);
  }

  public void take(LedRange led) {
    leads.put(led.range(), new Lead(led.wonBallot(), led.group()));
    onTakeover.accept(led.range());
  }

  /** Puts a newly installed group in the old one's place, on what is left of the led range. */
  void advance(LedRange led, Group group) {
    replace(led, new Lead(led.wonBallot(), group));
  }

  /** Gives up what is left of the led range, but nothing that has been won again since. */
  public void drop(LedRange led) {
    replace(led, null);
    onLoss.accept(led.range());
  }

  public void drop(Range range) {
    if (!leads.overlapping(range).isEmpty()) {
      leads.remove(range);
      onLoss.accept(range);
    }
  }

  private void replace(LedRange led, @Nullable Lead after) {
    Lead before = new Lead(led.wonBallot(), led.group());
    leads.update(led.range(), lead -> before.equals(lead) ? after : lead);
  }

  private static LedRange led(Run<Lead> run) {
    return new LedRange(run.range(), run.value().wonBallot(), run.value().group());
  }
}
