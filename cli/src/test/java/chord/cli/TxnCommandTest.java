package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayInputStream;
import java.io.SequenceInputStream;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the lines here, quotes are single, and @ stands for a name that no other test has. */
class TxnCommandTest extends TableFixture {
  @BeforeEach
  void createTable() {
    create("id", "n:number");
  }

  @Test
  void everyOpOnAKeyShowsItsValueAndVersion() throws Exception {
    String version = chord("put", name + "a", "old").out().strip();
    chord("put", name + "b", "doomed").out();
    chord("put", name + "e", "kept").out();

    String out =
        txn("""
            {'op': 'put', 'key': '@a', 'value': '1', 'if_version': '%s'}
            {'op': 'delete', 'key': '@b', 'if_exists': true}
            {'op': 'check', 'key': '@c', 'if_absent': true}
            {'op': 'incr', 'key': '@d', 'by': -5}
            {'op': 'check', 'key': '@e'}
            {'op': 'put', 'key': '@f', 'value_base64': '/w==', 'ttl': '1h'}
            """
                .formatted(version))
            .out();

    assertThat(withoutVersions(out))
        .isEqualTo(
            "{'results':[{'value':'1',V},{'value':null,'version':null},"
                + "{'value':null,'version':null},{'value':'-5',V},{'value':'kept',V},"
                + "{'value_base64':'/w==',V}]}");
    String written = new ObjectMapper().readTree(out).at("/results/0/version").asText();
    assertThat(chord("get", "--json", name + "a").out()).contains("\"1\"", written);
    assertThat(chord("get", "--json", name + "f").out()).contains("expires_at");
    chord("get", name + "b").failsWith(1, "not found");
  }

  @Test
  void everyOpOnAnItemShowsItAndItsVersion() {
    table("put", json("{'id':'a','n':1,'balance':7,'home':{'city':'Rome'},'tags':['x']}")).out();
    table("put", json("{'id':'b','n':1}")).out();
    table("put", json("{'id':'c','n':1}")).out();

    Run run =
        txn(
            """
            {'op': 'put', 'table': '@', 'item': {'id': 'o', 'n': 2}, 'if_absent': true}
            {'op': 'update', 'table': '@', 'key': ['a', 1], 'add': {'balance': '-5'}, \
            'set': {'home.city': 'Oslo'}, 'remove': ['tags[0]'], 'if': 'balance >= 5'}
            {'op': 'delete', 'table': '@', 'key': ['b', '1']}
            {'op': 'check', 'table': '@', 'key': ['c', 1], 'if': ['id exists', 'id\u00a0= c', 'x missing']}
            {'op': 'get', 'table': '@', 'key': ['d', 1]}
            """);

    assertThat(withoutVersions(run.out()))
        .isEqualTo(
            "{'results':[{'item':{'id':'o','n':2},V},"
                + "{'item':{'id':'a','n':1,'balance':2,'home':{'city':'Oslo'},'tags':[]},V},"
                + "{'item':null,'version':null},{'item':{'id':'c','n':1},V},"
                + "{'item':null,'version':null}]}");
    assertThat(items(table("scan"))).hasSize(3);
  }

  @Test
  void failedConditionNamesTheRealLineAndWhatWasThere() {
    table("put", json("{'id':'a','n':1,'balance':3}")).out();

    Run run =
        txn(
            String.join(
                "\r\n",
                "\uFEFF{'op': 'put', 'key': '@', 'value': '1'}",
                "",
                "  ",
                "{'op': 'check', 'table': '@', 'key': ['a', 1], 'if': 'balance >= 5'}"),
            "--json");

    run.failsWith(3, "chord: line 4: the condition did not hold");
    assertThat(run.bytes().toStringUtf8()).contains(json("'balance':3"), json("'line':4"));
    chord("get", name).failsWith(1, "not found");
  }

  @Test
  void repeatUnderATokenGetsTheFirstResult() {
    String line = "{'op': 'incr', 'key': '@'}";
    String first = txn(line, "--token", name).out();

    assertThat(txn(line, "--token", name).out()).isEqualTo(first);
    txn("{'op': 'incr', 'key': '@', 'by': 2}", "--token", name).failsWith(2, "token");
    assertThat(chord("get", name).out()).isEqualTo("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'op': 'get', 'key': '@'}                                   | same key
          {'op': 'get', 'table': 'nope', 'key': ['a']}                | nope
          {'op': 'swap', 'key': 'k'}                                  | unknown op
          {'op': 'put', 'key': 'k', 'value': 'v', 'if_absnet': true}  | unknown field
          {'op': 'get', 'key': 'k', 'if': 'n = 1'}                    | unknown field
          {'op': 'put', 'key': 'k'                                    | cut short
          {'op': 'put', 'key': 'k'}                                   | is missing
          {'op': 'put', 'key': 'k', 'value': 1}                       | must be a string
          {'op': 'get', 'key': ''}                                    | 1 to 1,024 bytes
          {'op': 'get', 'key': 'k', 'if_version': null}               | if_version
          {'op': 'get', 'key': 'k', 'if_version': 1, 'if_absent': true} | not both
          {'op': 'incr', 'key': 'k', 'by': 1.5}                       | whole number
          {'op': 'put', 'key': 'k', 'value': 'v', 'ttl': 60}          | not a duration
          {'op': 'get', 'table': '@', 'key': ['a']}                   | must list
          {'op': 'get', 'table': '@', 'key': [1, 1]}                  | string
          {'op': 'get', 'table': '@', 'key': ['a', 1], 'if': 'n >'}   | expected
          {'op': 'put', 'table': '@', 'item': {'id': 'a'}}            | is missing
          {'op': 'update', 'table': '@', 'key': ['a', 1]}             | nothing to change
          {'op': 'update', 'table': '@', 'key': ['a', 1], 'set': {'x': 1}, 'remove': 'x'} | twice
          """)
  void badLineIsNamedAndNothingIsWritten(String line, String words) {
    txn("{'op': 'put', 'key': '@', 'value': '1'}\n\n" + line).failsWith(2, "line 3: ", words);
    chord("get", name).failsWith(1, "not found");
  }

  @Test
  void incrementOfWhatIsNoNumberNamesItsLine() {
    chord("put", name, "text").out();
    txn("{'op': 'get', 'key': 'k'}\n{'op': 'incr', 'key': '@'}").failsWith(2, "line 2: ", "number");
  }

  @Test
  void inputPastALimitIsRefusedWithoutReadingOn() {
    assertThat(txn(puts(100, 1)).out()).startsWith(json("{'results'"));

    endlessAfter(puts(101, 1)).failsWith(2, "line 101: ", "at most 100");
    endlessAfter(puts(5, 1 << 20)).failsWith(2, "line 5: ", "4 MiB");
    endlessAfter("").failsWith(2, "line 1: ", "25 MiB");
    txn("\n").failsWith(2, "no operations");
  }

  private Run txn(String lines, String... options) {
    return pipe(
        json(lines).replace("@", name), ("txn " + String.join(" ", options)).strip().split(" "));
  }

  private Run endlessAfter(String lines) {
    stdin =
        new SequenceInputStream(
            new ByteArrayInputStream(json(lines).getBytes(UTF_8)), endless('x'));
    return chord("txn");
  }

  private static String puts(int count, int valueBytes) {
    String value = "v".repeat(valueBytes);
    return IntStream.range(0, count)
        .mapToObj(i -> "{'op': 'put', 'key': '@" + i + "', 'value': '" + value + "'}\n")
        .collect(joining());
  }

  private static String withoutVersions(String out) {
    return out.strip().replace('"', '\'').replaceAll("'version':'\\d+'", "V");
  }
}
