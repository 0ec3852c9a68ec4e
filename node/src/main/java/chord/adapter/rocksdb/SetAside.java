package chord.adapter.rocksdb;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;

/**
 * The folder {@code set-aside} of a data directory, with the stores that the node no longer uses.
 *
 * <pre>
 * 1/ 2/ ...     a store's database, journal and large values
 * moving/       a store on its way here; the next start finishes the move
 * 1.discarded/  a store that is being deleted
 * </pre>
 */
final class SetAside {
  private static final String DISCARDED = ".discarded";

  private final Path data;
  private final Path folder;
  private final Path moving;

  SetAside(Path data) {
    this.data = data;
    this.folder = data.resolve("set-aside");
    this.moving = folder.resolve("moving");
  }

  /** Decides, durably, that the store in use is to be moved here. */
  void beginMove() throws IOException {
    Files.createDirectories(moving);
    FileOperations.sync(folder);
    FileOperations.sync(data);
  }

  /** Finishes the move that has begun, if there is one. */
  void finishMove() throws IOException {
    if (!Files.isDirectory(moving)) {
      return;
    }
    for (String part :
        List.of(DataDirectory.DATABASE, DataDirectory.JOURNAL, DataDirectory.VALUES)) {
      if (Files.exists(data.resolve(part))) {
        Files.move(data.resolve(part), moving.resolve(part), ATOMIC_MOVE);
      }
    }
    FileOperations.sync(moving);
    FileOperations.sync(data);
    long last = numbered("(\\.discarded)?").stream().mapToLong(SetAside::number).max().orElse(0);
    Files.move(moving, folder.resolve(String.valueOf(last + 1)), ATOMIC_MOVE);
    FileOperations.sync(folder);
  }

  /** Oldest first. */
  List<Path> stores() throws IOException {
    return numbered("");
  }

  /** What is left of stores whose deletion was cut short. */
  List<Path> remains() throws IOException {
    return numbered("\\.discarded");
  }

  /**
   * Deletes a store, or its remains. Renames it first, so that a crash cannot leave a part that
   * passes for the whole.
   */
  void discard(Path store) throws IOException {
    Path doomed = store.toString().endsWith(DISCARDED) ? store : Path.of(store + DISCARDED);
    Files.move(store, doomed, ATOMIC_MOVE);
    FileOperations.sync(folder);
    FileOperations.deleteTree(doomed);
  }

  private List<Path> numbered(String suffixPattern) throws IOException {
    return FileOperations.list(folder, "*").stream()
        .filter(path -> path.getFileName().toString().matches("\\d{1,18}" + suffixPattern))
        .sorted(Comparator.comparingLong(SetAside::number))
        .toList();
  }

  private static long number(Path store) {
    return Long.parseLong(store.getFileName().toString().replace(DISCARDED, ""));
  }
}
