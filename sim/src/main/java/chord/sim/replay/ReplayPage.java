package chord.sim.replay;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.EnumFeature;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.commons.text.StringSubstitutor;

/**
 * A recording with all that it takes to watch it, as one HTML file.
 *
 * @param title plain text, like the next two
 * @param scenario the text of the scenario's file
 * @param summary how the run ended
 */
public record ReplayPage(String title, String scenario, String summary, Recording recording) {
  private static final ObjectMapper JSON =
      new ObjectMapper().configure(EnumFeature.WRITE_ENUMS_TO_LOWERCASE, true);

  /** They become one script, and each uses only those before it. */
  private static final List<String> SCRIPTS =
      List.of(
          "dom.js",
          "recording.js",
          "words.js",
          "shapes.js",
          "ring.js",
          "chart.js",
          "panels.js",
          "player.js");

  /** Writes replay.html into the directory, and returns its path. */
  public Path writeTo(Path directory) throws IOException {
    StringBuilder script = new StringBuilder();
    for (String name : SCRIPTS) {
      script.append(resource(name)).append('\n');
    }
    Map<String, String> parts =
        Map.of(
            "title", StringEscapeUtils.escapeHtml4(title),
            "scenario", StringEscapeUtils.escapeHtml4(scenario),
            "summary", StringEscapeUtils.escapeHtml4(summary),
            // Only a "<" can end a script element, and JSON has one only within a string.
            "recording", JSON.writeValueAsString(recording).replace("<", "\\u003c"),
            "style", resource("replay.css"),
            "script", script.toString());
    String page =
        new StringSubstitutor(parts)
            .setDisableSubstitutionInValues(true)
            .replace(resource("replay.html"));
    return Files.writeString(directory.resolve("replay.html"), page);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = requireNonNull(ReplayPage.class.getResourceAsStream(name), name)) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
