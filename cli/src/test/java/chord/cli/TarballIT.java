package chord.cli;

import static chord.Programs.outputOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TarballIT {
  private File tarball;

  @BeforeEach
  void findTarball() {
    File[] tarballs =
        new File(System.getProperty("chord.jar"))
            .getParentFile()
            .listFiles((target, name) -> name.endsWith(".tar.gz"));
    assumeTrue(tarballs.length > 0, "-Dquick makes no tarball");
    tarball = Collections.max(List.of(tarballs), Comparator.comparing(File::lastModified));
  }

  @Test
  void commandLoadsItsClassesFromTheArchiveOnceThatIsMade(@TempDir Path home) throws Exception {
    outputOf("tar", "-xzf", tarball.toString(), "-C", home.toString(), "--strip-components=1");
    Path link = Files.createSymbolicLink(home.resolve("link"), home.resolve("bin/chord"));
    String[] version = {"env", "JAVA_OPTS=-Xlog:class+load", link.toString(), "--version"};
    assertThat(outputOf(version)).contains("chord.cli.Chord source: file:");

    outputOf(home.resolve("lib/make-class-archive").toString());

    assertThat(outputOf(version)).contains("chord.cli.Chord source: shared objects file");
    assertThat(outputOf("env", "JAVA_OPTS=-Xlog:class+load", link.toString(), "node", "--help"))
        .contains("chord.cli.Chord source: shared objects file");
  }

  @Test
  void tarballHasThePublicProtosAndTheAlerts() throws Exception {
    assertThat(outputOf("tar", "-tzf", tarball.toString()))
        .contains(
            "/share/chord/proto/chord/v1/chord.proto",
            "/share/chord/proto/chord/v1/tables.proto",
            "/share/chord/proto/chord/v1/salvage.proto",
            "/share/chord/systemd/chord.service",
            "/share/chord/systemd/chord.env",
            "/share/chord/kubernetes/chord.yaml",
            "/share/chord/prometheus/grafana-dashboard.json",
            "/share/chord/prometheus/alerts.yml")
        .doesNotContain("/peer/");
  }
}
