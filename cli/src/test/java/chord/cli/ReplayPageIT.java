package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.Programs;
import chord.adapter.http.Browser;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged simulator's replay of its example, in a browser, on a desktop and on a phone. */
class ReplayPageIT {
  private static final String NAME = "<u>&amp; ${script} " + "long ".repeat(12) + ".scenario";
  private static final String COMMENT = "# </pre></script><u>é</u> ${style} " + "x".repeat(150);

  /** WebDriver's codes for keys. */
  private static final String END = "\uE010";

  private static final String HOME = "\uE011";
  private static final String RIGHT = "\uE014";

  private static final String OVERFLOWING =
      """
      [...document.querySelectorAll("html, header, footer, #panels, #panels > *")]
          .filter(e => e.scrollWidth > e.clientWidth).map(e => e.id || e.tagName)
      """;

  @Test
  void pointersGoWrongAndHealAtBothWidths(@TempDir Path directory) throws Exception {
    try (Browser browser = new Browser(directory)) {
      Path page = replay(directory);
      for (int width : new int[] {1280, 390}) {
        browser.setWidth(width);
        browser.open(page.toUri() + "?" + width);

        playsAndPauses(browser);
        sliderAndKeysSeek(browser);
        joinIsPutRightStepByStep(browser);
        crashIsRoutedAroundAndRepaired(browser);
        partitionMakesTwoRingsThatMerge(browser);
        usersTextStaysTextAndEverythingFits(browser);
      }
      assertThat(browser.complaints()).isEmpty();
    }
  }

  private static Path replay(Path directory) throws IOException, InterruptedException {
    String example = Files.readString(Path.of("../examples/healing.scenario"));
    Path scenario = Files.writeString(directory.resolve(NAME), example + COMMENT);
    Programs.outputOf(
        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-jar",
        System.getProperty("chord-sim.jar"),
        "replay",
        scenario.toString(),
        "--out",
        directory.toString());
    return directory.resolve("replay.html");
  }

  private static void playsAndPauses(Browser browser) {
    assertThat(clock(browser)).isEqualTo("0.000 s");
    browser.click("#play");
    assertThat(browser.texts("#play")).containsExactly("Pause");
    await().atMost(Duration.ofSeconds(60)).until(() -> !clock(browser).equals("0.000 s"));
    browser.type("#slider", " ");
    assertThat(browser.texts("#play")).containsExactly("Play");
    String drawsInAFewFrames =
        """
        (async draws => {
          new MutationObserver(() => draws++).observe(document.getElementById("ring"), {childList: true});
          document.getElementById("speed").selectedIndex = 4;
          for (let frame = 0; frame < 8; frame++) await new Promise(requestAnimationFrame);
          return draws;
        })(0)
        """;
    assertThat(browser.evaluate(drawsInAFewFrames).asInt()).isZero();
  }

  private static void sliderAndKeysSeek(Browser browser) {
    browser.type("#slider", END);
    assertThat(clock(browser)).isEqualTo("45.000 s");
    browser.type("#slider", HOME + RIGHT + RIGHT);
    assertThat(step(browser)).isEqualTo(2);
    browser.click("#forward");
    assertThat(step(browser)).isEqualTo(3);
    browser.click("#back");
    assertThat(step(browser)).isEqualTo(2);
  }

  private static void joinIsPutRightStepByStep(Browser browser) {
    browser.type("#slider", "n");
    assertThat(news(browser)).contains("Scenario: join 1");
    stepUntil(browser, "#ring .successor.wrong");
    assertThat(news(browser)).contains("n16 takes its place on the ring");
    assertThat(browser.texts("#wrong-successors")).containsExactly("✗ 1 successor wrong");
    stepUntil(browser, "#wrong-successors.good");
    assertThat(news(browser).toString()).contains("successor is now n16");
    assertThat(browser.texts("#ring .successor.wrong")).isEmpty();
  }

  private static void crashIsRoutedAroundAndRepaired(Browser browser) {
    browser.click("#next-action");
    assertThat(browser.texts("#ring .node.crashed")).containsExactly("n5");
    assertThat(browser.texts("#ring .finger.wrong")).isNotEmpty();
    assertThat(browser.texts("#ring .range.short")).isNotEmpty();
    stepUntil(browser, "#ring .move");
    assertThat(news(browser).toString()).contains("starts to get a copy");
    stepUntil(browser, "#ring:not(:has(.wrong, .short, .move, .crashed))");
    assertThat(browser.texts("#ring .island")).isEmpty();
  }

  private static void partitionMakesTwoRingsThatMerge(Browser browser) {
    browser.click("#next-action");
    assertThat(browser.texts("#ring .node.cut-off"))
        .containsExactlyInAnyOrder("n1", "n4", "n7", "n9", "n12");
    browser.click("#pick option[value='1']");
    assertThat(browser.texts("#picked .bad")).isNotEmpty();
    stepUntil(browser, "#ring:has(.island):not(:has(.wrong))");
    assertThat(browser.texts("#picked .bad")).isEmpty();
    stepUntil(browser, "#ring:not(:has(.island)):has(.successor.wrong)");
    assertThat(clock(browser)).isEqualTo("30.000 s");
    stepUntil(browser, "#ring:not(:has(.wrong))");
    stepUntil(browser, "#ring:has(.hop):has(.answered)");
  }

  private static void usersTextStaysTextAndEverythingFits(Browser browser) {
    browser.evaluate("document.querySelectorAll('details').forEach(e => e.open = true)");
    assertThat(browser.texts("h1")).containsExactly(NAME);
    assertThat(browser.texts("#scenario").get(0)).endsWith(COMMENT);
    assertThat(browser.texts("u")).isEmpty();
    assertThat(browser.evaluate(OVERFLOWING)).isEmpty();
  }

  /** Presses the step button from within the page, which is far quicker than from here. */
  private static void stepUntil(Browser browser, String selector) {
    String script =
        """
        ((slider, found) => {
          while (!found() && slider.value !== slider.max) document.getElementById("forward").click();
          return found();
        })(document.getElementById("slider"), () => document.querySelector("SELECTOR") !== null)
        """;
    assertThat(browser.evaluate(script.replace("SELECTOR", selector)).asBoolean())
        .as(selector)
        .isTrue();
  }

  private static int step(Browser browser) {
    return browser.evaluate("document.getElementById('slider').valueAsNumber").asInt();
  }

  private static String clock(Browser browser) {
    return browser.texts("#clock").get(0);
  }

  private static List<String> news(Browser browser) {
    return browser.texts("#log .now span");
  }
}
