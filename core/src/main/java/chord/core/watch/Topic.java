package chord.core.watch;

import chord.core.replication.Key;
import chord.core.replication.KeyRecord;

/**
 * What a subscription follows. It lies at one point, and so has one leader.
 *
 * @param table empty for a plain key
 * @param partition whether it is all the records with the key's name. The sort key is then empty
 */
public record Topic(String table, Key key, boolean partition) {
  /** Roughly its size in a message or a queue. */
  int weight() {
    return KeyRecord.weight(key, null) + table.length();
  }
}
