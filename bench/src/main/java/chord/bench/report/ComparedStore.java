package chord.bench.report;

/** The systems that are compared. */
public enum ComparedStore {
  CHORD("chord"),
  ETCD("etcd"),
  HAZELCAST("Hazelcast"),
  ZOOKEEPER("ZooKeeper"),
  RATIS("Ratis"),
  CHORD_MEMCACHED("chord-memcached"),
  MEMCACHED("memcached"),
  CHORD_DYNAMODB("chord-dynamodb"),
  DYNALITE("dynalite");

  private final String title;

  ComparedStore(String title) {
    this.title = title;
  }

  /** Whether a put waits for a disk. */
  public boolean syncs() {
    return this != HAZELCAST && this != MEMCACHED && this != DYNALITE;
  }

  @Override
  public String toString() {
    return title;
  }
}
