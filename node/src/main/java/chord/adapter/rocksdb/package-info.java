/** The store on disk: a data directory with RocksDB in it, written in synced group commits. */
@NullMarked
package chord.adapter.rocksdb;

import org.jspecify.annotations.NullMarked;
