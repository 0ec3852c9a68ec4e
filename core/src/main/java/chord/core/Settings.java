package chord.core;

import java.time.Duration;
import java.util.Optional;

/**
 * How one node behaves. No value here bears on safety: the simulator draws them at random.
 *
 * @param positions how many places the node takes on the ring, which is its weight; a relay has 0
 * @param successors how many other nodes each successor list covers
 * @param routing the kind of routing table
 * @param tableSize the entries of a flexible table for each position, neighbours included
 * @param fingerCandidates among how many positions each finger is the nearest in time
 * @param probeTimeout how long a peer may leave calls and pings unanswered before it is silent
 * @param stabilizeEvery the longest pause between two checks of a position's successor
 * @param fingersEvery the longest pause between two refreshes of a position's fingers
 * @param mergeEvery the longest pause between two searches for a split-off part of the ring
 * @param reportEvery the longest pause between two reports of a replica's ranges to their owners
 * @param repairAfter how long a member must be silent before its copies are made again elsewhere
 * @param purgeAfter the shortest pause between a delete and the search for its tombstone
 * @param pageRecords the most records in one page of a range
 * @param pageBytes the size at which a page ends; its last record may take it past this
 * @param batchLimit the most requests for one key that share a round
 * @param requestLimit the most requests that wait in any one stage; more are refused
 * @param byteLimit the most bytes of values that wait in any one stage; more are refused
 * @param smallRead the most bytes that a read may bring back without reserving room for them
 * @param cachedArcs the size of the location cache
 * @param cachedBytes the size of the read cache
 * @param sequenceLimit how many stamps and steps a ballot gives out before it is replaced
 */
public record Settings(
    int positions,
    int successors,
    Routing routing,
    int tableSize,
    int fingerCandidates,
    Duration probeTimeout,
    Duration stabilizeEvery,
    Duration fingersEvery,
    Duration mergeEvery,
    Duration reportEvery,
    Duration repairAfter,
    Duration purgeAfter,
    int pageRecords,
    int pageBytes,
    int batchLimit,
    int requestLimit,
    long byteLimit,
    int smallRead,
    int cachedArcs,
    long cachedBytes,
    long sequenceLimit) {
  public static final int MAX_POSITIONS = 256;
  public static final int MAX_SUCCESSORS = 64;
  public static final int MAX_TABLE_SIZE = 65_536;
  public static final int MAX_FINGER_CANDIDATES = 32;
  public static final int DEFAULT_TABLE_SIZE = 160;

  public Settings {
    checkRange("positions", positions, 0, MAX_POSITIONS);
    checkRange("successors", successors, 1, MAX_SUCCESSORS);
    checkRange("table-size", tableSize, 1, MAX_TABLE_SIZE);
    checkRange("finger-candidates", fingerCandidates, 1, MAX_FINGER_CANDIDATES);
  }

  private static void checkRange(String name, int value, int least, int most) {
    if (value < least || value > most) {
      throw new IllegalArgumentException(name + " must be " + least + " to " + most);
    }
  }

  /** Whether the node only routes and serves clients, and stores nothing. */
  public boolean isRelay() {
    return positions == 0;
  }

  /** Says so if an option was given that this kind of routing table has no use for. */
  public Optional<String> unusedOption() {
    if (routing == Routing.FLEXIBLE) {
      return Optional.of("--finger-candidates has no effect with --routing flexible")
          .filter(text -> fingerCandidates > 1);
    }
    return Optional.of("--table-size has no effect without --routing flexible")
        .filter(text -> tableSize != DEFAULT_TABLE_SIZE);
  }

  /**
   * The same, with the limits on bytes lowered where that is needed to fit a heap of this size.
   * Each stage gets a twentieth, since the same node is at once the entry, the leader and a replica
   * of both reads and writes.
   */
  public Settings withinHeap(long heapBytes) {
    long share = heapBytes / 20;
    return new Settings(
        positions,
        successors,
        routing,
        tableSize,
        fingerCandidates,
        probeTimeout,
        stabilizeEvery,
        fingersEvery,
        mergeEvery,
        reportEvery,
        repairAfter,
        purgeAfter,
        pageRecords,
        pageBytes,
        batchLimit,
        requestLimit,
        Math.min(byteLimit, share),
        smallRead,
        cachedArcs,
        Math.min(cachedBytes, share),
        sequenceLimit);
  }

  /** Starts from the defaults of a real node. */
  public static Builder builder() {
    return new Builder();
  }

  /** How long to wait for an answer that involves a live peer's disk, before asking again. */
  public Duration roundTimeout() {
    return Duration.ofNanos(4 * probeTimeout.toNanos()); // multipliedBy goes through BigDecimal
  }

  /** A very short pause, which lets a burst of changes be handled together. */
  public Duration moment() {
    return Duration.ofNanos(probeTimeout.toNanos() / 200);
  }

  /** Collects settings; see {@link Settings} for their meaning. */
  public static final class Builder {
    private int positions = 16;
    private int successors = 8;
    private Routing routing = Routing.CHORD;
    private int tableSize = DEFAULT_TABLE_SIZE;
    private int fingerCandidates = 1;
    private Duration probeTimeout = Duration.ofSeconds(1);
    private Duration stabilizeEvery = Duration.ofSeconds(1);
    private Duration fingersEvery = Duration.ofSeconds(60);
    private Duration mergeEvery = Duration.ofSeconds(5);
    private Duration reportEvery = Duration.ofSeconds(10);
    private Duration repairAfter = Duration.ofSeconds(10);
    private Duration purgeAfter = Duration.ofSeconds(10);
    private int pageRecords = 512;
    private int pageBytes = 1 << 20;
    private int batchLimit = 256;
    private int requestLimit = 16_384;
    private long byteLimit = 64 << 20;
    private int smallRead = 2048;
    private int cachedArcs = 16_384;
    private long cachedBytes = 16 << 20;
    private long sequenceLimit = 1L << 31;

    private Builder() {}

    public Builder positions(int value) {
      positions = value;
      return this;
    }

    public Builder successors(int value) {
      successors = value;
      return this;
    }

    public Builder routing(Routing value) {
      routing = value;
      return this;
    }

    public Builder tableSize(int value) {
      tableSize = value;
      return this;
    }

    public Builder fingerCandidates(int value) {
      fingerCandidates = value;
      return this;
    }

    public Builder probeTimeout(Duration value) {
      probeTimeout = value;
      return this;
    }

    public Builder stabilizeEvery(Duration value) {
      stabilizeEvery = value;
      return this;
    }

    public Builder fingersEvery(Duration value) {
      fingersEvery = value;
      return this;
    }

    public Builder mergeEvery(Duration value) {
      mergeEvery = value;
      return this;
    }

    public Builder reportEvery(Duration value) {
      reportEvery = value;
      return this;
    }

    public Builder repairAfter(Duration value) {
      repairAfter = value;
      return this;
    }

    public Builder purgeAfter(Duration value) {
      purgeAfter = value;
      return this;
    }

    public Builder pageRecords(int value) {
      pageRecords = value;
      return this;
    }

    public Builder pageBytes(int value) {
      pageBytes = value;
      return this;
    }

    public Builder batchLimit(int value) {
      batchLimit = value;
      return this;
    }

    public Builder requestLimit(int value) {
      requestLimit = value;
      return this;
    }

    public Builder byteLimit(long value) {
      byteLimit = value;
      return this;
    }

    public Builder smallRead(int value) {
      smallRead = value;
      return this;
    }

    public Builder cachedArcs(int value) {
      cachedArcs = value;
      return this;
    }

    public Builder cachedBytes(long value) {
      cachedBytes = value;
      return this;
    }

    public Builder sequenceLimit(long value) {
      sequenceLimit = value;
      return this;
    }

    public Settings build() {
      return new Settings(
          positions,
          successors,
          routing,
          tableSize,
          fingerCandidates,
          probeTimeout,
          stabilizeEvery,
          fingersEvery,
          mergeEvery,
          reportEvery,
          repairAfter,
          purgeAfter,
          pageRecords,
          pageBytes,
          batchLimit,
          requestLimit,
          byteLimit,
          smallRead,
          cachedArcs,
          cachedBytes,
          sequenceLimit);
    }
  }
}
