package chord.adapter.rocksdb;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import com.sun.nio.file.ExtendedOpenOption;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A file that is written in whole blocks, open twice.
 *
 * @param buffered for reading, and for making the file
 * @param direct for writing whole blocks past the page cache, which halves the CPU time of a
 *     commit. They must still be synced. On a file system that cannot do that, it is the buffered
 *     channel
 */
record DirectFile(FileChannel buffered, FileChannel direct) implements Closeable {
  static DirectFile open(Path path) throws IOException {
    FileChannel buffered = FileChannel.open(path, CREATE, READ, WRITE);
    try {
      // Java refuses a direct write that is not aligned to the file system's own blocks.
      boolean aligned = Journal.BLOCK % Files.getFileStore(path).getBlockSize() == 0;
      return new DirectFile(
          buffered, aligned ? FileChannel.open(path, WRITE, ExtendedOpenOption.DIRECT) : buffered);
    } catch (IOException | UnsupportedOperationException noDirectWrites) {
      return new DirectFile(buffered, buffered);
    }
  }

  @Override
  public void close() throws IOException {
    try (buffered) {
      direct.close();
    }
  }
}
