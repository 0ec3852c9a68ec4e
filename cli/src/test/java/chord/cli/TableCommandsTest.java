package chord.cli;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableCommandsTest extends TableFixture {
  private static final ObjectMapper MAPPER = new ObjectMapper();

  @Test
  void everyKindOfValueComesBackExactlyAndCanBeImportedAgain() {
    String item =
        json(
            "{'k':'é😀\\n','n':[1234567890123456789012345678901234567.8,-0.0000001,1%s,0],"
                    .formatted("0".repeat(125))
                + "'b':{'$base64':'AP8='},'$base64':null,'':true,"
                + "'m':{'$$base64':'text','$$$base64':{},'l':[[],false]}}");
    create("k");

    table("put", item).out();
    List<String> scanned = items(table("scan"));
    table("delete", "é😀\n").out();
    load(scanned.get(0)).out();

    assertThat(scanned).containsExactly(item);
    assertThat(table("get", "é😀\n").out()).isEqualTo(item + "\n");
  }

  @Test
  void mapsNestToTheLimitInEveryRequestAndResponse() {
    String deepest = json("{'a':".repeat(32) + "1" + "}".repeat(32));
    String item = json("{'k':'a','v':") + deepest + "}";
    create("k");

    load(item).out();
    table("put", item, "--if", "v = " + deepest).out();

    assertThat(table("update", "a", "--set", "v=" + deepest).out()).isEqualTo(item + "\n");
    assertThat(items(table("scan", "--where", "v = " + deepest))).containsExactly(item);
    table("update", "a", "--set", "v=[" + deepest + "]").failsWith(2, "32 levels");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'k':1}                                          | must be of type string
          {'v':1}                                          | is missing
          {'k':'a','v':1,'v':2}                            | "v" is given twice
          {'k':'a','v':{'x':1,'x':2}}                      | "x" is given twice
          {'k':'a','v':'\\ud800'}                          | surrogate
          {'k':'a','\\udc00':1}                            | surrogate
          {'k':'a','v':1e999999999}                        | below 1e126
          {'k':'a','v':1e99999999999999}                   | below 1e126
          {'k':'a','v':1.00000000000000000000000000000000000001} | 38 digits
          {'k':'a','v':{'$base64':'?'}}                    | not base64
          {'k':'a','v':{'x':1,'$base64':'AA=='}}           | $$base64
          {'k':'a'} {'k':'b'}                              | more follows
          {'k':'a'                                         | cut short
          ['k']                                            | not a JSON object
          """)
  void badItemIsRefusedByPutAndImport(String item, String reason) {
    create("k");

    table("put", json(item)).failsWith(2, reason);
    load(json(item + "\n{'k':'z'}")).failsWith(2, "line 1: ", reason, "Nothing was imported");

    assertThat(items(table("scan"))).isEmpty();
  }

  @Test
  void itemPastTheSizeLimitIsRefused() {
    String item = json("{'k':'a','v':'%s'}").formatted("x".repeat(400 << 10));
    create("k");

    pipe(item, "table", "put", name).failsWith(2, "400 K");
    load(item + json("\n{'k':'z'}")).failsWith(2, "line 1: ", "400 K", "Nothing was imported");
  }

  @Test
  void keyArgumentsAreReadByTheirTypes() {
    create("k:binary", "n:NUMBER");
    for (String n : List.of("10", "-2.5", "9", "-10")) {
      table("put", json("{'k':{'$base64':'/w=='},'n':" + n + "}")).out();
    }

    assertThat(numbers(table("query", "/w==", "--from", "-3", "--to", "1e1", "--desc")))
        .containsExactly("10", "9", "-2.5");
    assertThat(table("get", "/w==", "-2.50").out()).contains("-2.5}");
    table("get", "/w==", "3").failsWith(1, "not found");
    table("get", "/w==", "three").failsWith(2, "SORT", "not a number");
    table("get", "/w==").failsWith(2, "sort key", "missing");
    table("get", "?", "1").failsWith(2, "PARTITION", "base64");
    table("query", "/w==", "--prefix", "1").failsWith(2, "no prefix");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          k=7                               | 1 2 3
          n>1 AND n<=2                      | 2
          n >= 2 and s != b c               | 3
          s = b c and n < 9                 | 2
          s == "94110"                      | 1
          s = 94110                         | 3
          s begins_with 94                  | 1
          s contains ' '                    | 2
          l contains {"a": "] and"} and n=1 | 1
          l exists                          | 1
          l missing                         | 2 3
          "odd name" = null                 | 3
          """)
  void filterPicksItems(String condition, String expected) {
    create("k", "n:number");
    load(json(
            """
            {'k':'7','s':'94110','l':[{'a':'] and'}],'n':1}
            {'k':'7','s':'b c','n':2}
            {'k':'7','s':94110,'odd name':null,'n':3}
            """))
        .out();

    Run run = table("query", "7", "--where", condition);

    assertThat(String.join(" ", numbers(run))).isEqualTo(expected);
    assertThat(run.err()).endsWith(" returned, 3 read\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a=1 || b=2", "a=1,b=2", "a", "a =", "a=1 and", "exists(a)", "a='x", "a=[1", ""})
  void filterThatCouldMisleadIsRefused(String condition) {
    create("k");

    table("scan", "--where", condition).failsWith(2, "--where", "For example");
  }

  @Test
  void anotherWordBetweenTestsIsToldOfAnd() {
    create("k");

    table("scan", "--where", "a exists xor b exists")
        .failsWith(2, "expected `and` or `or` or the end");
  }

  @Test
  void conditionsGuardWrites() throws IOException {
    create("k");
    table("update", "a", "--add", "n=1", "--if-exists").failsWith(3, "did not hold");
    String first = table("put", json("{'k':'a','n':0.1,'old':1}"), "--if-absent").out().strip();
    table("put", json("{'k':'a'}"), "--if-absent").failsWith(3, "did not hold");

    Run update =
        table("update", "a", "--add=n=0.2", "--remove=old", "--set=s=x=y", "--if-version", first);

    assertThat(update.out()).isEqualTo(json("{'k':'a','n':0.3,'s':'x=y'}\n"));
    table("delete", "a", "--if-version", first).failsWith(3, "did not hold");
    table("delete", "a", "--if", "n > 1").failsWith(3, "did not hold");
    table("update", "a", "--set", "n=1", "--remove", "n").failsWith(2, "twice");
    String now = MAPPER.readTree(table("get", "a", "--json").out()).get("version").textValue();
    table("delete", "a", "--if-version", now, "--if", "n < 1").out();
    table("get", "a").failsWith(1, "not found");
  }

  @Test
  void limitAndCursorSpanPages() throws IOException {
    create("k", "n:number");
    load(IntStream.range(0, 2500)
            .mapToObj(n -> json("{'k':'a','n':" + n + "}\n"))
            .collect(joining()))
        .out();

    JsonNode first = MAPPER.readTree(table("query", "a", "--limit", "1200", "--json").out());
    String cursor = first.get("next").textValue();
    JsonNode rest = MAPPER.readTree(table("query", "a", "--after", cursor, "--json").out());

    assertThat(first.get("items")).hasSize(1200);
    assertThat(rest.get("items")).hasSize(1300);
    assertThat(rest.at("/items/0/n").intValue()).isEqualTo(1200);
    assertThat(rest.get("next").isNull()).isTrue();
    assertThat(table("query", "b", "--json").out()).startsWith(json("{'items':[],'next':null"));
    table("query", "b", "--after", cursor).failsWith(2, "cursor");
    table("scan", "--after", "?").failsWith(2, "cursor");
  }

  @Test
  void pageThatOutgrowsAMessageIsReadInParts() {
    String numbers = "[" + "100000000000000000000,".repeat(60_000) + "1]";
    create("k", "n:number");
    for (int n = 0; n < 5; n++) {
      pipe(json("{'k':'a','v':%s,'n':%d}").formatted(numbers, n), "table", "put", name).out();
    }

    assertThat(numbers(table("query", "a"))).containsExactly("0", "1", "2", "3", "4");
  }

  @Test
  void definitionsAreListedDescribedAndDropped() throws IOException {
    create("k");
    table("create", "--partition-key", "k").failsWith(2, name);
    table("add-index", "i", "--partition-key", "v:int").failsWith(2, "string, number, binary");
    table("add-index", "i", "--partition-key", "v:number", "--wait").out();

    JsonNode described = MAPPER.readTree(table("describe", "--json").out());

    assertThat(described.at("/indexes/0/state").textValue()).isEqualTo("ready");
    assertThat(described.at("/indexes/0/partition_key/type").textValue()).isEqualTo("number");
    assertThat(chord("table", "list").out().lines()).contains(name);
    table("drop-index", "i").out();
    table("query", "1", "--index", "i").failsWith(2, "no index");
    table("drop").out();
    table("get", "a").failsWith(2, "no table");
    table("put", json("{'k':'a'}")).failsWith(2, "no table");
  }

  @Test
  void optionsMayStandAnywhereOrInTheEnvironment() {
    String peer = environment.remove("CHORD_PEER");
    environment.put("CHORD_PARTITION_KEY", "k");

    chord("--peer", peer, "table", "create", name).out();

    assertThat(chord("--json", "table", "--peer", peer, "--limit", "1", "scan", name).out())
        .startsWith(json("{'items':[]"));
    assertThat(chord("table").out()).contains("add-index");
    assertThat(chord("table", "update", "--help").out()).contains("--add", "begins_with");
    chord("table", "select").failsWith(2, "unknown command 'select'");
  }

  /** The attribute that each item ends with. */
  private static List<String> numbers(Run run) {
    return items(run).stream()
        .map(item -> item.substring(item.lastIndexOf(':') + 1, item.length() - 1))
        .toList();
  }
}
