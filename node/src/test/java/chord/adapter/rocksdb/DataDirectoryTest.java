package chord.adapter.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataDirectoryTest {
  @Test
  void parentNeedNotBeReadable(@TempDir Path parent) throws IOException {
    Path data = Files.createDirectory(parent.resolve("data"));
    Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("--x--x--x"));
    try {
      assumeFalse(Files.isReadable(parent), "root may read any directory");

      DataDirectory.claim(data).close();

      assertThat(data.resolve(DataDirectory.JOURNAL)).exists();
    } finally {
      Files.setPosixFilePermissions(parent, PosixFilePermissions.fromString("rwx------"));
    }
  }
}
