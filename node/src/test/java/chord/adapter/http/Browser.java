package chord.adapter.http;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Headless Chromium, driven through the few W3C WebDriver calls that the tests need. */
public final class Browser implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern STARTED = Pattern.compile("successfully on port (\\d+)\\.");

  /** WebDriver's codes for keys that type no letter. */
  static final String ENTER = "\uE007";

  static final String ESCAPE = "\uE00C";

  private final HttpClient http = HttpClient.newHttpClient();
  private final Process driver;
  private String base = "";

  /** Skips the test where there is no browser. */
  public Browser(Path scratch) throws IOException {
    Optional<Path> chromium = onPath("chromium");
    assumeTrue(
        chromium.isPresent() && onPath("chromedriver").isPresent(),
        "the page's test needs chromium and chromedriver on the PATH");
    Path log = scratch.resolve("chromedriver.log");
    ProcessBuilder command = new ProcessBuilder("chromedriver", "--port=0");
    command.environment().put("TMPDIR", scratch.toString());
    driver = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    try {
      Matcher started =
          SiteFixture.soon().until(() -> STARTED.matcher(Files.readString(log)), Matcher::find);
      base = "http://127.0.0.1:" + started.group(1) + "/session";
      Map<String, ?> wanted =
          Map.of(
              "goog:chromeOptions",
              Map.of("binary", chromium.orElseThrow().toString(), "args", flags(scratch)),
              "goog:loggingPrefs",
              Map.of("browser", "WARNING"));
      JsonNode session = post("", Map.of("capabilities", Map.of("alwaysMatch", wanted)));
      base += "/" + session.get("sessionId").asText();
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  public void open(String url) {
    post("/url", Map.of("url", url));
  }

  void reload() {
    post("/refresh", Map.of());
  }

  /** Shows the page as on a screen of this many CSS pixels. A window cannot be that narrow. */
  public void setWidth(int pixels) {
    devTools(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", pixels, "height", 900, "deviceScaleFactor", 1, "mobile", false));
  }

  /** Opens a blank tab and turns to it, which hides the present one. */
  void openTab() {
    post("/window", Map.of("handle", post("/window/new", Map.of()).get("handle").asText()));
  }

  /** The titles of all tabs, read without turning to any. */
  List<String> titles() {
    return devTools("Target.getTargets", Map.of()).findValuesAsText("title");
  }

  /** The value of a JavaScript expression. */
  public JsonNode evaluate(String expression) {
    return post("/execute/sync", Map.of("script", "return " + expression, "args", List.of()));
  }

  public void click(String selector) {
    post(element(selector) + "/click", Map.of());
  }

  public void type(String selector, String text) {
    post(element(selector) + "/value", Map.of("text", text));
  }

  /** The text of each element that matches. */
  public List<String> texts(String selector) {
    String script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)";
    return post("/execute/sync", Map.of("script", script, "args", List.of(selector)))
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  /** Errors and warnings in the console, such as breaches of the content security policy. */
  public List<String> complaints() {
    return post("/se/log", Map.of("type", "browser")).findValuesAsText("message");
  }

  @Override
  public void close() {
    List<ProcessHandle> all =
        Stream.concat(driver.descendants(), Stream.of(driver.toHandle())).toList();
    all.forEach(ProcessHandle::destroyForcibly);
    driver.onExit().join();
  }

  private static List<String> flags(Path scratch) {
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--headless",
                "--window-size=1280,900",
                "--disable-gpu",
                "--disable-quic",
                "--disable-dev-shm-usage",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + scratch.resolve("profile")));
    if (System.getProperty("user.name").equals("root")) {
      flags.add("--no-sandbox");
    }
    return flags;
  }

  private static Optional<Path> onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(directory -> Path.of(directory, program))
        .filter(Files::isExecutable)
        .findFirst();
  }

  private JsonNode devTools(String command, Map<String, ?> parameters) {
    return post("/goog/cdp/execute", Map.of("cmd", command, "params", parameters));
  }

  private String element(String selector) {
    JsonNode found = post("/element", Map.of("using", "css selector", "value", selector));
    return "/element/" + found.elements().next().asText();
  }

  private JsonNode post(String path, Map<String, ?> body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(base + path))
            .version(HttpClient.Version.HTTP_1_1)
            .POST(HttpRequest.BodyPublishers.ofString(JSON.valueToTree(body).toString()))
            .build();
    try {
      HttpResponse<String> response = http.send(request, HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() != 200) {
        throw new IllegalStateException(path + ": " + response.body());
      }
      return JSON.readTree(response.body()).get("value");
    } catch (IOException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
