package chord.adapter.http;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.replication.Key;
import chord.server.ChordServer;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageIT extends SiteFixture {
  private static final String KEY = "<b>é&#</b>";

  @Test
  void pageFollowsARingFromHealthToSilence() throws IOException {
    try (Browser browser = new Browser(directory)) {
      ChordServer first = ring(3);
      String[] addresses =
          servers.stream().map(server -> server.address().toString()).toArray(String[]::new);

      browser.open("http://127.0.0.1:" + port(first) + "/");
      expect(browser, "#status", "Healthy");
      expect(browser, "#nodes .name", addresses);
      assertThat(browser.texts("#arcs path")).hasSize(3 * POSITIONS);

      browser.type("#key", KEY);
      expect(browser, "#route-point", Key.plain(Bytes.utf8(KEY)).point().toHex());
      expect(browser, "#route-copies .name", addresses);
      expect(browser, "#path .label", KEY);
      assertThat(browser.texts("#path .copy")).hasSize(3);
      assertThat(browser.texts("b")).isEmpty();

      browser.click("#nodes button");
      String picked = browser.texts("#nodes .name").get(0);
      expect(browser, "#fingers h2", "Fingers of " + picked + POSITIONS + " positions");
      List<String> slots = browser.texts("#fingers td:first-child");
      assertThat(String.join(" ", slots)).startsWith("0–").endsWith("159");
      assertThat(browser.texts("#chords .chosen")).isNotEmpty();
      assertThat(browser.complaints()).isEmpty();

      servers.get(2).close();
      expect(browser, "#status", "Not healthy");
      expect(browser, "#nodes .silent .name", addresses[2]);
      assertThat(browser.texts("#troubles .short")).isNotEmpty();

      servers.get(1).close();
      expect(browser, "#status", "Keys unavailable");

      first.close();
      expect(browser, "#status", "No answer");
    }
  }

  private static void expect(Browser browser, String selector, String... texts) {
    soon()
        .untilAsserted(() -> assertThat(browser.texts(selector)).containsExactlyInAnyOrder(texts));
  }
}
