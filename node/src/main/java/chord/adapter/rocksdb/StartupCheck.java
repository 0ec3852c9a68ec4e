package chord.adapter.rocksdb;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.rocksdb.DbPath;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WALRecoveryMode;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a write that a crash tore from damage to one that was acknowledged, and cuts off the first.
 *
 * <p>A power cut can leave anything at the end of RocksDB's log or manifest, so the bytes there do
 * not say which it is. The journal does: it names the last checkpoint that was acknowledged. If the
 * database without its bad tails has that checkpoint and all before it, the tails held nothing that
 * anyone relies on.
 *
 * <p>The check only reads the database until it has passed. Opening a damaged one for writing would
 * delete the files that its manifest no longer names, which a recovery may need.
 */
final class StartupCheck {
  private static final Logger LOG = LoggerFactory.getLogger(StartupCheck.class);
  private static final String CURRENT = "CURRENT";

  private final Path database;
  private final Path scratch;
  private final Journal journal;
  private final Options options;
  private final Function<Exception, StoreException> refusal;

  StartupCheck(
      DataDirectory directory, Options options, Function<Exception, StoreException> refusal) {
    this.database = directory.database();
    this.scratch = directory.scratch();
    this.journal = new Journal(directory.journal());
    this.options = options;
    this.refusal = refusal;
  }

  /**
   * @throws DamageException if an acknowledged write is lost
   */
  void run() throws IOException, RocksDBException {
    Disk.deleteTree(scratch);
    if (Disk.list(database, "{CURRENT,*.log,*.sst}").isEmpty()) {
      return;
    }
    LogFile manifest = readManifest();
    List<LogFile> torn = new ArrayList<>(List.of(manifest));
    for (Path log : Disk.list(database, "*.log")) {
      torn.add(LogFile.read(log));
    }
    torn.removeIf(file -> !file.hasBadTail());
    for (LogFile file : torn) {
      // Stores of formats 1 and 2 have no journal to ask.
      if (!file.cutShort() && !journal.namesCheckpoint()) {
        throw new DamageException(file.describeTail());
      }
    }
    try {
      checkWithoutTails(manifest);
    } catch (DamageException e) {
      throw torn.isEmpty()
          ? e
          : new DamageException(torn.get(0).describeTail() + ", and " + e.getMessage());
    }
    for (LogFile file : torn) {
      file.trim(file.path());
      LOG.info(
          "dropped the last {} bytes of {}, a write that a crash cut short",
          file.size() - file.whole(),
          file.path());
    }
  }

  private LogFile readManifest() throws IOException {
    try {
      String name = Files.readString(database.resolve(CURRENT), ISO_8859_1);
      if (!name.matches("MANIFEST-\\d+\n")) {
        throw new DamageException("its file CURRENT names no manifest");
      }
      return LogFile.read(database.resolve(name.strip()));
    } catch (NoSuchFileException e) {
      throw new DamageException(e.getFile() + " is missing");
    }
  }

  private void checkWithoutTails(LogFile manifest) throws IOException, RocksDBException {
    try (Options reading = new Options(options)) {
      // This stops at a log's bad tail. RocksDB has no such mode for its manifest.
      reading.setWalRecoveryMode(WALRecoveryMode.PointInTimeRecovery).setCreateIfMissing(false);
      Path place = database;
      if (manifest.hasBadTail()) {
        place = Files.createDirectory(scratch);
        Files.copy(database.resolve(CURRENT), place.resolve(CURRENT));
        manifest.trim(Files.copy(manifest.path(), place.resolve(manifest.path().getFileName())));
        reading.setWalDir(database.toString());
        reading.setDbPaths(List.of(new DbPath(database, Long.MAX_VALUE)));
      }
      try (RocksDB rocks = RocksDB.openReadOnly(reading, place.toString())) {
        checkWhole(rocks);
      }
    } finally {
      Disk.deleteTree(scratch);
    }
  }

  private void checkWhole(RocksDB rocks) throws IOException {
    for (LiveFileMetaData table : rocks.getLiveFilesMetaData()) {
      Path file = database.resolve(Path.of(table.fileName()).getFileName());
      if (Files.notExists(file)) {
        throw new DamageException(file + " is missing");
      }
    }
    Overlay contents = new Overlay(rocks, refusal);
    Epoch epoch = Epoch.load(contents);
    if (!epoch.isFirst() || journal.namesCheckpoint()) {
      journal.replay(epoch, (key, value) -> {});
    }
  }
}
