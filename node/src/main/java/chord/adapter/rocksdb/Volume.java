package chord.adapter.rocksdb;

import java.io.File;
import java.nio.file.Path;
import java.util.function.LongSupplier;

/** The file system under a store: its size, how much is free now, and how much must stay so. */
record Volume(long size, LongSupplier free) {
  private static final long MIB = 1 << 20;

  /** The directory must exist. */
  static Volume of(Path directory) {
    File file = directory.toFile();
    return new Volume(file.getTotalSpace(), file::getUsableSpace);
  }

  /**
   * The space that new values leave alone. It is for the writes on their way, and for the
   * compactions that free space, which write their output before they delete their input.
   */
  long reserve() {
    long most = Math.min(1024 * MIB, Math.max(512 * MIB, size / 32));
    return Math.min(most, Math.max(size / 4, Math.min(64 * MIB, size / 2)));
  }

  /** The size of a memtable, a table file and a file of values. Several fit in the reserve. */
  long fileBytes() {
    return Math.max(MIB, reserve() / 32);
  }

  boolean isFull() {
    return isFullAt(free.getAsLong());
  }

  boolean isFullAt(long freeBytes) {
    return freeBytes < reserve();
  }
}
