/**
 * The store on disk: a data directory with RocksDB in it, behind a journal of synced group commits.
 */
@NullMarked
package chord.adapter.rocksdb;

import org.jspecify.annotations.NullMarked;
