package chord.sim.scenario;

import static chord.sim.scenario.Notation.amount;
import static chord.sim.scenario.Notation.latency;
import static chord.sim.scenario.Notation.perSecond;
import static chord.sim.scenario.Notation.period;
import static chord.sim.scenario.Notation.quote;
import static chord.sim.scenario.Notation.share;
import static chord.sim.scenario.Notation.targets;
import static chord.sim.scenario.Notation.time;
import static chord.sim.scenario.Notation.whole;

import chord.core.Routing;
import chord.core.Settings;
import chord.core.ap.ApLimits;
import chord.core.node.Boot;
import chord.sim.scenario.Scenario.Churn;
import chord.sim.scenario.Scenario.Cue;
import chord.sim.scenario.Scenario.Load;
import chord.sim.world.Latency;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a scenario: on each line a setting and its value, or {@code at TIME ACTION}. */
public final class ScenarioFile {
  private static final int MOST_BYTES = 1 << 16;
  private static final int LONGEST_LINE = 200;
  private static final int DEFAULT_SAMPLES = 60;
  private static final Pattern SETTING = Pattern.compile("([^ :=]*) ?[:=]? ?(.*)");
  private static final Pattern CUE = Pattern.compile("([^a-z]*[a-z]+)[:,]? (.+)");

  private static final Map<String, Function<String, Action>> ACTIONS =
      new TreeMap<>(
          Map.of(
              "kill",
              text -> new Action.Kill(targets(text)),
              "stop",
              text -> new Action.Stop(targets(text)),
              "restart",
              ScenarioFile::restart,
              "join",
              text -> new Action.Join(amount(text)),
              "leave",
              text -> new Action.Leave(targets(text)),
              "partition",
              text -> new Action.Partition(targets(text.isEmpty() ? "50%" : text)),
              "heal",
              ScenarioFile::heal,
              "loss",
              text -> new Action.SetLoss(share(text)),
              "latency",
              text -> new Action.SetLatency(latency(text))));

  private final Map<String, Consumer<String>> readers = new TreeMap<>();
  private final Map<String, Integer> lineOf = new HashMap<>();
  private final List<Cue> cues = new ArrayList<>();
  private final Settings.Builder settings = Settings.builder();
  private int line;
  private long seed = 1;
  private int nodes;
  private int replicas = Boot.DEFAULT_REPLICAS;
  private Latency latency = latency("1ms..5ms");
  private double loss;
  private @Nullable Duration lifetime;
  private double crashes = 1;
  private int keys = 1000;
  private int apKeys;
  private int apCopies = 2;
  private double skew;
  private double requests = 100;
  private double reads = 0.5;
  private double lookups = 20;
  private Duration timeout = Duration.ofSeconds(5);
  private Duration duration = Duration.ofMinutes(1);
  private @Nullable Duration sampleEvery;

  private ScenarioFile() {
    readers.put("at", text -> cues.add(cue(text)));
    readers.put("seed", text -> seed = whole(text, 0, Long.MAX_VALUE));
    readers.put("nodes", text -> nodes = count(text, ScenarioLimits.NODES));
    readers.put("replicas", text -> replicas = count(text, ScenarioLimits.REPLICAS));
    readers.put("positions", text -> settings.positions(count(text, Settings.MAX_POSITIONS)));
    readers.put("successors", text -> settings.successors(count(text, Settings.MAX_SUCCESSORS)));
    readers.put("routing", text -> settings.routing(Notation.routing(text)));
    readers.put("table-size", text -> settings.tableSize(count(text, Settings.MAX_TABLE_SIZE)));
    readers.put(
        "finger-candidates",
        text -> settings.fingerCandidates(count(text, Settings.MAX_FINGER_CANDIDATES)));
    readers.put("probe-timeout", text -> settings.probeTimeout(period(text)));
    readers.put("stabilize-every", text -> settings.stabilizeEvery(period(text)));
    readers.put("fingers-every", text -> settings.fingersEvery(period(text)));
    readers.put("merge-every", text -> settings.mergeEvery(period(text)));
    readers.put("report-every", text -> settings.reportEvery(period(text)));
    readers.put("repair-after", text -> settings.repairAfter(time(text)));
    readers.put("latency", text -> latency = latency(text));
    readers.put("loss", text -> loss = share(text));
    readers.put("lifetime", text -> lifetime = period(text));
    readers.put("crashes", text -> crashes = share(text));
    readers.put("keys", text -> keys = count(text, ScenarioLimits.KEYS));
    readers.put("ap-keys", text -> apKeys = (int) whole(text, 0, ScenarioLimits.AP_KEYS));
    readers.put("ap-copies", text -> apCopies = count(text, ApLimits.MOST_COPIES));
    readers.put("skew", text -> skew = Notation.skew(text));
    readers.put("requests", text -> requests = perSecond(text));
    readers.put("reads", text -> reads = share(text));
    readers.put("lookups", text -> lookups = perSecond(text));
    readers.put("request-timeout", text -> timeout = period(text));
    readers.put("duration", text -> duration = period(text));
    readers.put("sample-every", text -> sampleEvery = period(text));
  }

  /** Throws a {@link ScenarioException} for the first mistake. */
  public static Scenario read(Path file) throws IOException {
    try (InputStream in = Files.newInputStream(file)) {
      byte[] bytes = in.readNBytes(MOST_BYTES + 1);
      if (bytes.length > MOST_BYTES) {
        throw new ScenarioException("a scenario is at most " + MOST_BYTES / 1024 + " KiB");
      }
      return parse(new String(bytes, StandardCharsets.UTF_8));
    }
  }

  static Scenario parse(String text) {
    if (text.indexOf(0) >= 0) {
      throw new ScenarioException("this is not UTF-8 text; save it as UTF-8");
    }
    ScenarioFile file = new ScenarioFile();
    String[] lines = text.replace("\uFEFF", "").split("\\R", -1);
    for (String raw : lines) {
      file.line++;
      try {
        file.readLine(raw.replaceFirst("#.*", "").replaceAll("\\h+", " ").strip());
      } catch (ScenarioException mistake) {
        throw mistake.atLine(file.line);
      }
    }
    Scenario scenario = file.build(String.join("\n", lines));
    file.check(scenario);
    return scenario;
  }

  private void readLine(String text) {
    if (text.length() > LONGEST_LINE) {
      throw new ScenarioException("it is longer than " + LONGEST_LINE + " characters");
    }
    Matcher parts = SETTING.matcher(text.toLowerCase(Locale.ROOT));
    if (text.isEmpty() || !parts.matches()) {
      return;
    }
    String name = parts.group(1).replace('_', '-');
    Consumer<String> reader = readers.get(name);
    if (reader == null) {
      throw ACTIONS.containsKey(name)
          ? new ScenarioException(quote(name) + " needs a time, as in " + quote("at 30s " + text))
          : Notation.unknown("setting", name, readers.keySet());
    }
    Integer earlier = lineOf.put(name, line);
    if (earlier != null && !name.equals("at")) {
      throw new ScenarioException(quote(name) + " is already set on line " + earlier);
    }
    reader.accept(parts.group(2));
  }

  private Cue cue(String text) {
    Matcher parts = CUE.matcher(text);
    if (!parts.matches()) {
      throw new ScenarioException("expected a time and an action, as in 'at 30s kill 10%'");
    }
    Duration time = time(parts.group(1));
    String[] words = parts.group(2).split(" ", 2);
    Function<String, Action> reader = ACTIONS.get(words[0]);
    if (reader == null) {
      throw Notation.unknown("action", words[0], ACTIONS.keySet());
    }
    return new Cue(time, reader.apply(words.length == 2 ? words[1] : ""), parts.group(2), line);
  }

  private static Action restart(String text) {
    Targets targets = targets(text.isEmpty() ? "all" : text);
    if (targets instanceof Targets.OwnerOf) {
      throw new ScenarioException("a node that is down owns no key; use a name, or 'restart all'");
    }
    return new Action.Restart(targets);
  }

  private static Action heal(String text) {
    if (!text.isEmpty()) {
      throw new ScenarioException("nothing may follow 'heal', but found " + quote(text));
    }
    return new Action.Heal();
  }

  private static int count(String text, int most) {
    return (int) whole(text, 1, most);
  }

  private Scenario build(String text) {
    return new Scenario(
        seed,
        nodes,
        replicas,
        settings.build(),
        latency,
        loss,
        lifetime == null ? null : new Churn(lifetime, crashes),
        new Load(keys, apKeys, apCopies, skew, requests, reads, lookups, timeout),
        duration,
        sampleEvery != null
            ? sampleEvery
            : Duration.ofSeconds(Math.max(1, duration.toSeconds() / DEFAULT_SAMPLES)),
        cues.stream().sorted(Comparator.comparing(Cue::time)).toList(),
        text);
  }

  /** Finds the mistakes that no line shows by itself. */
  private void check(Scenario scenario) {
    if (nodes == 0) {
      throw new ScenarioException("it does not say how many nodes; add a line such as 'nodes 100'");
    }
    if (lifetime == null && lineOf.containsKey("crashes")) {
      throw blame("crashes", "'crashes' says how lives end, so it needs a 'lifetime'");
    }
    if (apKeys == 0 && lineOf.containsKey("ap-copies")) {
      throw blame("ap-copies", "'ap-copies' is for always-writable keys, so it needs 'ap-keys'");
    }
    if (scenario.settings().successors() < replicas - 1) {
      throw blame("successors", replicas + " replicas need " + (replicas - 1) + " successors");
    }
    boolean flexible = scenario.settings().routing() == Routing.FLEXIBLE;
    if (!flexible && lineOf.containsKey("table-size")) {
      throw blame("table-size", "'table-size' has no effect without 'routing flexible'");
    }
    if (flexible && lineOf.containsKey("finger-candidates")) {
      throw blame("finger-candidates", "'finger-candidates' has no effect with 'routing flexible'");
    }
    cues.forEach(cue -> check(cue, scenario));
    ScenarioLimits.Total excess = ScenarioLimits.firstExceededBy(scenario).orElse(null);
    if (excess != null) {
      throw blame(excess.setting(), excess.complaint());
    }
  }

  private void check(Cue cue, Scenario scenario) {
    Targets targets = cue.action() instanceof Action.OnNodes action ? action.targets() : null;
    int lastKey = Math.max(keys, apKeys) - 1;
    String mistake = null;
    if (cue.time().compareTo(duration) >= 0) {
      mistake = "the run is over by then; set a longer 'duration'";
    } else if (targets instanceof Targets.OwnerOf owner && owner.key() > lastKey) {
      mistake = "there is no key k" + owner.key() + "; the keys are k0 to k" + lastKey;
    } else if (targets instanceof Targets.Named named
        && lifetime == null
        && named.numbers().length() > scenario.mostNodes()) {
      mistake =
          Notation.format(
              "there is no node n%d; the nodes are n0 to n%.0f",
              named.numbers().length() - 1, scenario.mostNodes() - 1);
    }
    if (mistake != null) {
      throw new ScenarioException(mistake).atLine(cue.line());
    }
  }

  /** A default is too much only for a long run or a large ring, so then their lines are named. */
  private ScenarioException blame(String setting, String message) {
    int fallback = lineOf.getOrDefault("duration", lineOf.getOrDefault("nodes", line));
    return new ScenarioException(message).atLine(lineOf.getOrDefault(setting, fallback));
  }
}
