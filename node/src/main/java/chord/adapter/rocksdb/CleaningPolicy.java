package chord.adapter.rocksdb;

import java.time.Duration;

/**
 * Says when the garbage in the {@link ValueLog} is worth the cost of moving live values. The longer
 * a file waits while values are being replaced, the fewer it has to move.
 *
 * <ul>
 *   <li>While garbage keeps coming, it may be half of the log, or a quarter of the reserve.
 *   <li>Once it has settled, a twentieth starts a cleaning, which goes on down to a hundredth.
 *   <li>It may never be more than the room that is left above the reserve.
 * </ul>
 */
final class CleaningPolicy {
  private static final long REVIEW_NANOS = Duration.ofSeconds(5).toNanos();

  /** A join drops one range after another, and each leaves garbage in every file. */
  private static final long CALM_AFTER_DROP_NANOS = 3 * REVIEW_NANOS;

  private final long reserve;
  private long reviewedAt;
  private long calmAt;

  /** How much clients had released at the last review, at the one before, and now. */
  private long releasedAtReview;

  private long releasedAtReviewBefore;
  private long released;

  /** Whether a cleaning of settled garbage has begun, and is not yet done. */
  private boolean thorough;

  CleaningPolicy(long reserve, long now) {
    this.reserve = reserve;
    this.reviewedAt = now;
    this.calmAt = now;
  }

  /** Takes the bytes of all the values that clients have replaced or deleted since the start. */
  void noteReleased(long total, long now) {
    released = total;
    if (now - reviewedAt >= REVIEW_NANOS) {
      reviewedAt = now;
      releasedAtReviewBefore = releasedAtReview;
      releasedAtReview = total;
    }
  }

  void noteDrop(long now) {
    calmAt = now + CALM_AFTER_DROP_NANOS;
  }

  /**
   * Whether to clean another file.
   *
   * @param counted false while a census may still find more garbage
   */
  boolean isDue(long live, long garbage, boolean counted, long free, long now) {
    long growth = counted && now - calmAt >= 0 ? released - releasedAtReviewBefore : garbage;
    boolean worthIt = Reclaimer.isWorthRewriting(live + garbage, garbage, growth);
    boolean settled = Reclaimer.hasSettled(garbage, growth);
    thorough = (thorough || (settled && worthIt)) && garbage > live / 100;
    return (thorough && settled)
        || (worthIt && garbage >= reserve / 4)
        || garbage > Math.max(0, free - reserve);
  }

  /** The file goes only once its values have moved, and deletes need some room meanwhile. */
  boolean hasRoomToClean(ValueFile file, long free) {
    return free - file.live() >= reserve / 8;
  }
}
