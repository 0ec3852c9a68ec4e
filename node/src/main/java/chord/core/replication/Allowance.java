package chord.core.replication;

/** Bounds the number and size of the requests inside one stage. Overload is refused, not queued. */
public final class Allowance {
  private final int requestLimit;
  private final long byteLimit;
  private int requests;
  private long bytes;

  public Allowance(int requestLimit, long byteLimit) {
    this.requestLimit = requestLimit;
    this.byteLimit = byteLimit;
  }

  /** Lets a request in if there is room. An empty stage always has room for one. */
  public boolean take(int weight) {
    if (requests > 0 && (requests >= requestLimit || bytes + weight > byteLimit)) {
      return false;
    }
    requests++;
    bytes += weight;
    return true;
  }

  public void giveBack(int weight) {
    requests--;
    bytes -= weight;
  }

  public int requests() {
    return requests;
  }
}
