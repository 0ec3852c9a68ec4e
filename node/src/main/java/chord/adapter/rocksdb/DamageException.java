package chord.adapter.rocksdb;

import java.io.IOException;
import org.rocksdb.RocksDBException;
import org.rocksdb.Status;

/** Stored bytes are corrupt or missing. */
final class DamageException extends IOException {
  private static final String NO_SUCH_FILE = "No such file or directory";

  DamageException(String what) {
    super(what);
  }

  /** Whether the error shows damage, and not only that the files cannot be used just now. */
  static boolean isShownBy(Exception error) {
    if (!(error instanceof RocksDBException rocks) || rocks.getStatus() == null) {
      return error instanceof DamageException;
    }
    Status status = rocks.getStatus();
    String text = String.valueOf(status.getState());
    return switch (status.getCode()) {
      // RocksDB reports some I/O errors at a start as corruption, and quotes them.
      case Corruption -> !text.contains("IO error") || text.contains(NO_SUCH_FILE);
      // Its Java binding has no name for the subcode of a missing file.
      case IOError -> status.getSubCode() == Status.SubCode.Undefined;
      default -> false;
    };
  }
}
