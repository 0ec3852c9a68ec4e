package chord.sim.cli;

import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.history.HistoryFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CheckCommandTest {
  private static final String GOOD =
      """
      {"key":"k","op":"get","start":0,"end":1,"result":"ok","value":null}
      {"key":"k","op":"put","start":2,"end":3,"result":"ok","value":"b"}
      {"key":"k","op":"cas","start":5,"end":8,"result":"mismatch","expect":"a","value":"c"}
      {"key":"k","op":"delete","start":6,"result":"unknown"}
      {"key":"k","op":"get","start":7,"result":"unknown"}
      """;

  @TempDir Path directory;

  @Test
  void acceptsAHistoryAsAnEditorOnWindowsSavesIt() throws IOException {
    Run run = check("\uFEFF" + GOOD.replace("\n", "\r\n\r\n").replace("put", "PUT"), "--json");
    assertThat(run.exit()).isZero();
    assertThat(run.json().get("linearizable").asBoolean()).isTrue();
    assertThat(run.json().get("operations").asInt()).isEqualTo(5);
  }

  @Test
  void wholeNumbersMayHaveAPoint() throws IOException {
    String history =
        """
        {"key":7,"op":"put","start":1.0,"end":2.0,"result":"ok","value":10.0}
        {"key":7,"op":"get","start":3,"end":4,"result":"ok","value":10}
        """;
    assertThat(check(history).exit()).isZero();
  }

  @Test
  void writesWhatItReads() throws IOException {
    Path file = Files.writeString(directory.resolve("history"), GOOD);
    HistoryFile.write(HistoryFile.read(file), file);
    assertThat(Files.readString(file)).isEqualToNormalizingNewlines(GOOD);
  }

  @Test
  void marksTheOperationThatCannotBeOrdered() throws IOException {
    String stale = "{'key':'k','op':'get','start':4,'end':5,'result':'ok','value':null}";
    Run run = check(GOOD + stale.replace('\'', '"'));
    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.out()).contains("> " + stale.replace('\'', '"')).contains("\"op\":\"put\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {"key":"k"                                                   | one JSON object
          {"key":"k","op":"add"}                                       | one of get, put, cas
          {"key":"k","op":"get","start":1,"end":2,"result":"ok"}       | "value" is missing
          {"key":"k","op":"delete","start":1.5,"end":2,"result":"ok"}  | whole number
          {"key":"k","op":"delete","start":3,"end":2,"result":"ok"}    | ends before it starts
          """)
  void namesTheLineOfAMistake(String line, String message) throws IOException {
    Run run = check(GOOD + line);
    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.err()).contains("line 6: ").contains(message).hasLineCount(1);
  }

  @Test
  void missingOrEmptyFileIsNoVerdict() throws IOException {
    assertThat(check("\n").exit()).isEqualTo(2);
    Run run = Run.of("check", directory.resolve("none").toString());
    assertThat(run.exit()).isEqualTo(2);
    assertThat(run.err()).contains("no such file");
  }

  private Run check(String history) throws IOException {
    return check(history, "--json=false");
  }

  private Run check(String history, String option) throws IOException {
    return Run.of(
        "check", Files.writeString(directory.resolve("history"), history).toString(), option);
  }
}
