package chord.bench;

/** The systems that are compared. */
enum ComparedStore {
  CHORD("chord"),
  ETCD("etcd"),
  HAZELCAST("Hazelcast"),
  CHORD_MEMCACHED("chord-memcached"),
  MEMCACHED("memcached"),
  CHORD_DYNAMODB("chord-dynamodb"),
  DYNALITE("dynalite");

  private final String title;

  ComparedStore(String title) {
    this.title = title;
  }

  @Override
  public String toString() {
    return title;
  }
}
