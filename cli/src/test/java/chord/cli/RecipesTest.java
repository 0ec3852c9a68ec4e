package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.client.WatchHandle;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Runs docs/recipes.md: each section's commands, and then its Java. "…" is any one word. */
class RecipesTest extends TableFixture {
  private static final Pattern JAVA = Pattern.compile("(?s)```java\n(.*?)```");
  private static final Pattern STEP =
      Pattern.compile("(?m)^\\$ chord (.*?)(?: <<'END'\n((?s:.*?))^END)?\n((?:[^$`].*\n)*)");
  private static final Pattern WORD = Pattern.compile("'([^']*)'|(\\S+)");

  private final ChordClient chord = ChordClient.connect(node.address().toString());
  private final Recipes recipes = new Recipes(chord);
  private final ExecutorService threads = Executors.newCachedThreadPool();

  @AfterEach
  void stop() {
    threads.shutdownNow();
    chord.close();
  }

  @Test
  void pageHasExactlyTheJavaThatIsTested() throws IOException {
    String source = Files.readString(Path.of("src/test/java/chord/cli/Recipes.java"));
    List<String> blocks = JAVA.matcher(page()).results().map(block -> block.group(1)).toList();

    assertThat(source.substring(source.indexOf("boolean transfer")))
        .isEqualToIgnoringWhitespace(String.join("", blocks) + "}");
  }

  @Test
  void transferHappensOnceAndNeverOverdraws() throws IOException {
    runCommands("A transfer");

    assertThat(recipes.transfer("first", "ada", "bob", 10)).isTrue();
    assertThat(recipes.transfer("first", "ada", "bob", 10)).isTrue();
    assertThat(recipes.transfer("second", "ada", "bob", 10)).isFalse();
    assertThat(chord("table", "get", "accounts", "ada").out()).contains("\"balance\":5");
    assertThat(chord("table", "get", "accounts", "bob").out()).contains("\"balance\":15");
  }

  @Test
  void rateLimiterRefusesUntilItsWindowEnds() throws IOException {
    runCommands("A rate limiter");

    assertThat(recipes.allow("ada", 3, Duration.ofMinutes(1))).isTrue();
    assertThat(recipes.allow("ada", 3, Duration.ofMinutes(1))).isFalse();
    assertThat(recipes.allow("bob", 1, Duration.ofMillis(200))).isTrue();
    await().until(() -> recipes.allow("bob", 1, Duration.ofMillis(200)));
  }

  @Test
  void settingFollowsItsKey() throws IOException {
    runCommands("Config");

    AtomicReference<String> level = new AtomicReference<>("");
    try (WatchHandle following = recipes.follow("config/log-level", "info", level)) {
      await().until(() -> level.get().equals("debug"));
      chord.delete("config/log-level").orThrow();
      await().until(() -> level.get().equals("info"));
    }
  }

  @Test
  void instanceIsKnownUntilItStopsAnnouncing() throws IOException {
    runCommands("Service discovery");

    Set<String> addresses = ConcurrentHashMap.newKeySet();
    try (WatchHandle discovering = recipes.discover("api", addresses)) {
      recipes.announce("api", "a:80", Duration.ofMinutes(1));
      recipes.announce("api", "b:80", Duration.ofMinutes(1));
      recipes.announce("web", "c:80", Duration.ofMinutes(1));
      await().until(() -> addresses.equals(Set.of("a:80", "b:80")));
      recipes.announce("api", "b:80", Duration.ofMillis(200));
      await().until(() -> addresses.equals(Set.of("a:80")));
    }
  }

  @Test
  void secondCandidateLeadsOnceTheFirstStops() throws IOException {
    runCommands("An election");

    Future<?> first = candidate("a:80");
    awaitSchedule("planned by a:80");
    var second = candidate("b:80");
    assertThat(recipes.leader()).isEqualTo("a:80");
    first.cancel(true);
    awaitSchedule("planned by b:80");
    assertThat(recipes.leader()).isEqualTo("b:80");
    assertThat(second).isNotDone();
  }

  private Future<?> candidate(String address) {
    return threads.submit(
        () -> {
          recipes.lead(address);
          return null;
        });
  }

  private void awaitSchedule(String value) {
    await()
        .ignoreException(Outcome.FailedException.class)
        .until(() -> chord.get("schedule").orThrow().getValue().toStringUtf8().equals(value));
  }

  private void runCommands(String heading) throws IOException {
    String section = page().split("(?m)^## " + heading + "\n", 2)[1].split("(?m)^## ", 2)[0];
    List<MatchResult> steps = STEP.matcher(section).results().toList();
    assertThat(steps).isNotEmpty();
    for (MatchResult step : steps) {
      // The user's own program is not here to run.
      String[] words = words(step.group(1).replace("./scheduler", "true"));
      boolean endless = List.of(words).contains("watch");
      FirstLine first = new FirstLine();
      stdout = endless ? first : null;

      Run run = pipe(Objects.requireNonNullElse(step.group(2), ""), words);

      assertThat(first.toString(UTF_8) + run.bytes().toStringUtf8() + run.err())
          .as(step.group(1))
          .matches(Pattern.quote(step.group(3)).replace("…", "\\E\\S+\\Q"));
      assertThat(run.exit()).isEqualTo(endless ? 141 : 0);
    }
    stdout = null;
  }

  /** A reader that leaves after the first flush, as {@code head -1} does. */
  private static final class FirstLine extends ByteArrayOutputStream {
    @Override
    public void flush() throws IOException {
      throw new IOException("Broken pipe");
    }
  }

  private static String page() throws IOException {
    return Files.readString(Path.of("../docs/recipes.md"));
  }

  private static String[] words(String command) {
    return WORD.matcher(command)
        .results()
        .map(word -> Objects.requireNonNullElse(word.group(1), word.group(2)))
        .toArray(String[]::new);
  }
}
