package chord.sim.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  private final Column nodes = new Column("nodes", "Nodes", 0);
  private final Column hops = new Column("hops", "<b>Hops", 2);

  private Report report() {
    Sheet sheet = new Sheet(nodes, hops);
    sheet.add(10, Double.NaN);
    sheet.add(1_000_000, 0.126);
    Plot plot = new Plot("plot", nodes, "\"Hops\"").logarithmic(10).line(hops, "hops");
    Section section = new Section("paths", "R&D", "<script>", sheet, List.of(plot));
    return new Report("100%", "", List.of(section));
  }

  @Test
  void textIsAnAlignedTable() {
    assertThat(report().toText())
        .isEqualTo(
            """
            R&D

            |     Nodes | <b>Hops |
            | --------: | ------: |
            |        10 |         |
            | 1,000,000 |    0.13 |
            """);
  }

  @Test
  void filesKeepEveryDigitAndTextStaysText(@TempDir Path directory) throws IOException {
    Path page = report().writeTo(directory);
    assertThat(directory.resolve("paths.csv")).hasContent("nodes,hops\n10,\n1000000,0.126\n");
    assertThat(ImageIO.read(directory.resolve("plot.png").toFile())).isNotNull();
    assertThat(page)
        .content(StandardCharsets.UTF_8)
        .contains("R&amp;D", "&lt;script>", "&lt;b>Hops", "alt=\"&quot;Hops", "data:image/png");
  }
}
