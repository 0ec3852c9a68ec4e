package chord.core.replication.replica;

import chord.core.Settings;
import chord.core.port.Scheduler;
import chord.core.port.Store;
import chord.core.replication.replica.IndexChores.Left;

/**
 * Runs a replica's {@link IndexChores}, with a pause after each step. Listings wait for a build, so
 * that goes quickly. Nothing waits for a sweep, so that goes slowly, and not before the drops of
 * one change of members are likely to be over.
 */
final class Indexer {
  private static final int MOMENTS_PER_SWEEP_STEP = 10;
  private static final int PROBES_BEFORE_SWEEP = 30;

  private final Store store;
  private final Scheduler scheduler;
  private final Settings settings;
  private final IndexChores chores;
  private Left left = Left.NOTHING;
  private boolean running = true;

  /** Whether a range has been dropped since the last step was submitted. */
  private boolean dropped;

  Indexer(Store store, Scheduler scheduler, Settings settings, IndexChores chores) {
    this.store = store;
    this.scheduler = scheduler;
    this.settings = settings;
    this.chores = chores;
    store.submit(chores::load, this::onStep);
  }

  boolean isBuilding() {
    return left == Left.BUILD;
  }

  void noteDrop() {
    dropped = true;
    if (!running) {
      onStep(Left.NEW_SWEEP);
    }
  }

  private void onStep(Left now) {
    left = now == Left.NOTHING && dropped ? Left.NEW_SWEEP : now;
    running = left != Left.NOTHING;
    if (left == Left.BUILD) {
      scheduler.after(settings.moment(), this::step);
    } else if (left == Left.SWEEP) {
      scheduler.after(settings.moment().multipliedBy(MOMENTS_PER_SWEEP_STEP), this::step);
    } else if (left == Left.NEW_SWEEP) {
      dropped = false;
      scheduler.after(settings.probeTimeout().multipliedBy(PROBES_BEFORE_SWEEP), this::sweepIfCalm);
    }
  }

  private void sweepIfCalm() {
    if (dropped) {
      onStep(Left.NEW_SWEEP);
    } else {
      step();
    }
  }

  /** A build must not take the room that a full store keeps for deletes. */
  private void step() {
    if (isBuilding() && store.isFull()) {
      scheduler.after(settings.probeTimeout(), this::step);
    } else {
      dropped = false;
      store.submit(chores::step, this::onStep);
    }
  }
}
