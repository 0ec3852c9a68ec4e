package chord.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.SequenceInputStream;
import java.util.Arrays;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonImportTest extends TableFixture {
  private static final String EXACT = "0.12345678901234567890123456789";
  private static final String A = "{'k':'a','n':" + EXACT + "}";
  private static final String B = "{'k':'b'}";
  private static final String TYPED_A = "{'k':{'S':'a'},'n':{'N':'" + EXACT + "'}}";
  private static final String TYPED_B = "{'k':{'S':'b'}}";

  @BeforeEach
  void createTable() {
    create("k");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[" + A + "," + B + "]",
        "\uFEFF\r\n[\r\n" + A + ",\r\n" + B + "\r\n]\r\n[]",
        "{\n'k':'b'\n}\n" + A,
        TYPED_A + "\n" + TYPED_B,
        "[" + TYPED_A + "," + TYPED_B + "]",
        "{'Item':" + TYPED_A + "}\n{'Item':" + TYPED_B + "}\n",
        "{\n'Items': [\n" + TYPED_A + ",\n" + TYPED_B + "\n],\n'Count':2,'ConsumedCapacity':null}",
        "{'Items':[" + TYPED_A + "],'LastEvaluatedKey':{}}\n{'Count':1,'Items':[" + TYPED_B + "]}",
        "{'T':[{'PutRequest':{'Item':" + TYPED_A + "}},{'PutRequest':{'Item':" + TYPED_B + "}}]}"
      })
  void itemsReadTheSameInEveryLayout(String text) {
    assertThat(load(json(text)).out()).isEqualTo("imported 2 items\n");

    assertThat(items(table("scan"))).containsExactlyInAnyOrder(json(A), json(B));
  }

  @Test
  void everyDynamoTypeIsRead() {
    Run run =
        load(
            json(
                "{'Items':[{'k':{'S':'a'},'v':{'L':[{'B':'AA=='},{'BOOL':false},{'NULL':true},"
                    + "{'M':{'$base64':{'S':''}}},{'SS':['x']},{'NS':['1.50']},{'BS':['AQ==']}]}}],"
                    + "'NextToken':'x'}"));

    assertThat(run.err()).contains("ends with a cursor");
    assertThat(items(table("scan")))
        .containsExactly(
            json(
                "{'k':'a','v':[{'$base64':'AA=='},false,null,{'$$base64':''},{'$set':['x']},"
                    + "{'$set':[1.5]},{'$set':[{'$base64':'AQ=='}]}]}"));
  }

  @Test
  void typesDoNotCountTowardsTheDepthOfAnItem() {
    load(json("{'k':{'S':'a'},'v':" + "{'L':[".repeat(32) + "]}".repeat(32) + "}")).out();

    assertThat(table("get", "a").out()).contains("[".repeat(32) + "]".repeat(32));
  }

  @ParameterizedTest
  @ValueSource(strings = {"'v':{'N':'1'}", "'Item':{'k':{'S':'b'}}", "'Items':[{'k':{'S':'b'}}]"})
  void ordinaryItemThatLooksTypedIsKeptAsItIs(String attribute) {
    load(json("{" + attribute + ",'k':'a'}")).out();

    assertThat(items(table("scan"))).containsExactly(json("{" + attribute + ",'k':'a'}"));
  }

  @Test
  void wrapperMayBeLongerThanWhatIsReadToRecognizeIt() {
    String gap = " ".repeat(4 << 20);

    assertThat(load(json("{'Items':[" + TYPED_A + gap + "," + TYPED_B + "]}")).out())
        .isEqualTo("imported 2 items\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'k':'b','v':NaN}]                    | NaN is not a JSON number
          {'k':'b','v':+1}]                     | plus signs
          {'k':'b'/**/}]                        | comment
          {'k':'b']                             | expected '}'
          {'k':'b',                             | cut short
          ``                                    | cut short
          [{'k':'b'}]]                          | not a JSON object
          {'k':{'S':'b'},'v':1}]                | attribute "v"
          {'k':{'S':'b'},'v':{'N':1}}]          | converted to String
          {'k':{'S':'b'},'v':{'S':'\\ud83d'}}]  | half a surrogate pair
          {'k':{'S':'b'},'v':{'NULL':false}}]   | not a typed value
          {'Metadata':{},'Keys':{'k':{'S':'b'}}}] | incremental export
          """)
  void brokenElementIsNamedInPlainWordsAfterTheItemsBeforeIt(String broken, String reason) {
    Run run = load(json("[{'k':'a'},\n" + broken));

    run.failsWith(2, "line 2:", reason, "the 1 item before it");
    assertThat(run.err()).doesNotContain("Feature", "`");
  }

  @Test
  void nothingInADocumentIsDroppedOrChangedSilently() {
    load(json("{'Items':[],'name':'x'}")).failsWith(2, "\"name\" is beside the array");
    pipe(json("[{'k':'é'}]").getBytes(ISO_8859_1), "table", "import", name)
        .failsWith(2, "not UTF-8");
  }

  @Test
  void gzippedFilesAreAllReadFromAPipeThatRunsDryBetweenThem() throws IOException {
    stdin =
        new SequenceInputStream(
            new ByteArrayInputStream(exported(TYPED_A)),
            new ByteArrayInputStream(exported(TYPED_B)));

    assertThat(table("import").out()).isEqualTo("imported 2 items\n");
    pipe(Arrays.copyOf(exported(TYPED_A), 30), "table", "import", name)
        .failsWith(2, "gzipped input is cut short");
  }

  @ParameterizedTest
  @ValueSource(strings = {"T13:00:00+0100", "T13:00:00+01", " 13:00:00 +01:00", "t12:00:00z"})
  void deadlineMaySpellItsOffsetInAnyUsualWay(String time) {
    pipe(json("{'key':'k','value':'v','expires_at':'2090-01-31" + time + "'}"), "import").out();

    assertThat(chord("get", "k", "--json").out()).contains("2090-01-31T12:00:00Z");
  }

  private static byte[] exported(String item) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(json("{'Item':" + item + "}\n").getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }
}
