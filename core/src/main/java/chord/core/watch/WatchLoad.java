package chord.core.watch;

/**
 * What watches hold on one node, and its counts since it started.
 *
 * @param watches those that clients have open on this node
 * @param subscriptions those that this node serves as a leader
 * @param bytes the memory that is charged to both
 * @param changes the values and deletes that its watches have given
 * @param reads the reads that its watches have made, to start or to catch up
 */
public record WatchLoad(int watches, int subscriptions, long bytes, long changes, long reads) {
  public static final WatchLoad NONE = new WatchLoad(0, 0, 0, 0, 0);
}
