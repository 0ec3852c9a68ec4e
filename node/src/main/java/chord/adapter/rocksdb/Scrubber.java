package chord.adapter.rocksdb;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.zip.CRC32C;
import org.rocksdb.LiveFileMetaData;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.SstFileReader;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the database's files again and again, so that damage is found while the other copies are
 * still good. Each table file is compared with the checksum of all its bytes, which the manifest
 * holds, and each file of the {@link ValueLog} with the one in its account. The first pass begins
 * at once.
 */
final class Scrubber implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Scrubber.class);

  /** It rests this many times as long as it has read, which leaves clients 90% of the disk. */
  private static final int REST_PER_READ = 9;

  private static final int PAUSE_PER_PASS = 100;
  private static final Duration SHORTEST_PAUSE = Duration.ofMinutes(1);
  private static final Duration LONGEST_PAUSE = Duration.ofDays(1);

  /** Bytes that fail to be read this often in a row are lost, as in a bad sector. */
  private static final int READ_ATTEMPTS = 5;

  private static final Duration RETRY_PAUSE = Duration.ofSeconds(2);

  private final RocksDB rocks;
  private final Path folder;
  private final Path valuesFolder;
  private final Map<Long, ValueFile> valueFiles;
  private final Duration shortestPause;
  private final BackgroundJob job = new BackgroundJob();
  private final ByteBuffer chunk = ByteBuffer.allocateDirect(256 << 10);

  Scrubber(Database database, Map<Long, ValueFile> valueFiles) {
    this(database, valueFiles, SHORTEST_PAUSE);
  }

  /** Another thread may change {@code valueFiles} meanwhile. */
  Scrubber(Database database, Map<Long, ValueFile> valueFiles, Duration shortestPause) {
    this.valuesFolder = database.valuesFolder();
    this.valueFiles = valueFiles;
    this.rocks = database.rocks();
    this.folder = database.folder();
    this.shortestPause = shortestPause;
    job.start("chord-scrub", this::run, database::failedInBackground);
  }

  @Override
  public void close() {
    job.stop();
  }

  private void run() throws Exception {
    for (boolean first = true; ; first = false) {
      long began = System.nanoTime();
      List<LiveFileMetaData> tables = rocks.getLiveFilesMetaData();
      List<ValueFile> values = List.copyOf(valueFiles.values());
      List<BackgroundJob.Work> checks = new ArrayList<>();
      tables.forEach(table -> checks.add(() -> checkTable(table)));
      checks.add(this::checkManifest);
      values.forEach(file -> checks.add(() -> checkValues(file)));
      for (BackgroundJob.Work each : checks) {
        check(each);
        if (!job.rest(Duration.ZERO)) {
          return;
        }
      }
      Duration took = Duration.ofNanos(System.nanoTime() - began);
      long bytes =
          tables.stream().mapToLong(LiveFileMetaData::size).sum()
              + values.stream().mapToLong(ValueFile::size).sum();
      (first && bytes > 0 ? LOG.atInfo() : LOG.atDebug())
          .log("scrubbed {} KiB of {} in {} ms", bytes >> 10, folder.getParent(), took.toMillis());
      Duration pause = Collections.min(List.of(took.multipliedBy(PAUSE_PER_PASS), LONGEST_PAUSE));
      if (!job.rest(Collections.max(List.of(pause, shortestPause)))) {
        return;
      }
    }
  }

  /** A file that cannot be opened just now waits for the next pass. */
  private static void check(BackgroundJob.Work check) throws Exception {
    try {
      check.run();
    } catch (IOException | RocksDBException e) {
      if (DamageException.isShownBy(e)) {
        throw e;
      }
      LOG.warn("could not scrub a file: {}", e.toString());
    }
  }

  private void checkTable(LiveFileMetaData table)
      throws IOException, RocksDBException, InterruptedException {
    Path file = resolve(table.fileName());
    try {
      if (table.fileChecksum().length == Integer.BYTES) {
        checkBytes(file, Long.MAX_VALUE, ByteBuffer.wrap(table.fileChecksum()).getInt());
      } else {
        checkBlocks(file);
      }
    } catch (NoSuchFileException | RocksDBException e) {
      // A compaction deletes a file only once the database has stopped naming it.
      if (rocks.getLiveFilesMetaData().stream()
          .anyMatch(live -> live.fileName().equals(table.fileName()))) {
        if (Files.notExists(file)) {
          throw new DamageException(file + " is missing");
        }
        throw e;
      }
    }
  }

  private void checkValues(ValueFile values) throws IOException, InterruptedException {
    Path file = ValueFile.path(valuesFolder, values.number());
    try {
      checkBytes(file, values.size(), values.checksum());
    } catch (NoSuchFileException e) {
      if (valueFiles.containsKey(values.number())) {
        throw new DamageException(file + " is missing");
      }
    }
  }

  /** Checks the file's first {@code most} bytes, or all if it has fewer. */
  private void checkBytes(Path file, long most, int expected)
      throws IOException, InterruptedException {
    CRC32C crc = new CRC32C();
    try (FileChannel channel = FileChannel.open(file)) {
      int failures = 0;
      for (long at = 0; at < most; ) {
        long began = System.nanoTime();
        Duration rest;
        try {
          if (channel.read(chunk.clear().limit((int) Math.min(chunk.capacity(), most - at)), at)
              < 0) {
            break;
          }
          at += chunk.position();
          crc.update(chunk.flip());
          failures = 0;
          rest = restAfter(began);
        } catch (IOException e) {
          if (++failures == READ_ATTEMPTS) {
            throw new DamageException(
                file + " is unreadable at byte " + at + ": " + e.getMessage());
          }
          rest = RETRY_PAUSE;
        }
        if (!job.rest(rest)) {
          return;
        }
      }
    }
    if ((int) crc.getValue() != expected) {
      throw new DamageException(file + " fails its checksum");
    }
  }

  /** A file from a store of format 3 or older has only the checksums of its blocks. */
  private void checkBlocks(Path file) throws RocksDBException, InterruptedException {
    long began = System.nanoTime();
    try (Options options = new Options();
        SstFileReader reader = new SstFileReader(options)) {
      reader.open(file.toString());
      reader.verifyChecksum();
    }
    job.rest(restAfter(began));
  }

  /** Only a start reads the manifest, and that may be when the other copies start too. */
  private void checkManifest() throws IOException, RocksDBException {
    RocksDB.LiveFiles live = rocks.getLiveFiles(false);
    for (String name : live.files) {
      if (name.contains("MANIFEST")) {
        try {
          LogFile manifest = LogFile.read(resolve(name));
          if (manifest.whole() < live.manifestFileSize) {
            throw new DamageException(manifest.describeTail());
          }
        } catch (NoSuchFileException e) {
          if (rocks.getLiveFiles(false).files.contains(name)) {
            throw new DamageException(e.getFile() + " is missing");
          }
        }
      }
    }
  }

  private Path resolve(String name) {
    return folder.resolve(Path.of(name).getFileName());
  }

  private static Duration restAfter(long began) {
    return Duration.ofNanos(REST_PER_READ * (System.nanoTime() - began));
  }
}
