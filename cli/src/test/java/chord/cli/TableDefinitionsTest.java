package chord.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** First indexes, labels, expiry, segments, paging by key and batches, from the command line. */
class TableDefinitionsTest extends TableFixture {
  private static final ObjectMapper JSON = new ObjectMapper();

  @Test
  void indexOfANewTableIsScannedAtOnceAndInSegments() {
    table("create", "--partition-key", "id:number", "--index", "by-room=room,n:number").out();
    load(lines(20, "{'id':%1$d,'room':'r%1$d','n':1}") + json("{'id':99}")).out();

    assertThat(
            IntStream.range(0, 3)
                .mapToObj(i -> items(table("scan", "--index", "by-room", "--segment", i + "/3")))
                .flatMap(List::stream))
        .hasSize(20)
        .doesNotHaveDuplicates();
    table("scan", "--segment", "3/3").failsWith(2, "numbered 0 to 2");
    table("scan", "--segment", "0/0").failsWith(2, "is not I/N");
    table("scan", "--index", "none").failsWith(2, "has no index");
    table("create", "--partition-key", "id", "--index", "room").failsWith(2, "by-room=room");
  }

  @Test
  void limitBeforeTheFilterNamesTheKeyToGoOnFrom() throws IOException {
    create("p", "n:number");
    load(lines(9, "{'p':'a','n':%d}")).out();

    JsonNode page =
        JSON.readTree(table("query", "a", "--where", "n = 8", "--read-limit", "3", "--json").out());
    assertThat(page.get("items")).isEmpty();
    assertThat(page.at("/last_key/n").intValue()).isEqualTo(2);
    assertThat(items(table("scan", "--after-key", page.get("last_key").toString()))).hasSize(6);
    assertThat(items(table("query", "a", "--after-key", json("{'p':'a','n':6.5}")))).hasSize(2);
    assertThat(items(table("query", "a", "--byte-limit", "1"))).hasSize(1);
    table("query", "b", "--after-key", json("{'p':'a','n':1}")).failsWith(2, "lies outside");
    table("scan", "--after-key", json("{'p':'a'}")).failsWith(2, "is missing");
  }

  @Test
  void labelsSurviveBackupAndRestore() throws IOException {
    table("create", "--partition-key", "id", "--label", "$base64=a=b\n", "--label", "old=").out();
    table("add-index", "i", "--partition-key", "k", "--label", "i=é", "--wait").out();
    table("drop-index", "i", "--remove-label", "i").out();
    table("label", "--remove", "old").out();
    String backup = chord("export").out();
    JsonNode labels = JSON.createObjectNode().put("$base64", "a=b\n");

    table("drop").out();
    pipe(backup, "import").out();
    assertThat(described().get("labels")).isEqualTo(labels);
    assertThat(table("describe").out()).contains("label \"$base64\" = \"a=b\\n\"");
    assertThat(Instant.parse(described().get("created_at").textValue())).isAfter(Instant.EPOCH);

    table("label", "$base64=other", "mine=1").out();
    pipe(backup, "import").out();
    assertThat(described().get("labels").toString()).contains("a=b", "mine");
    table("label", "big=" + "x".repeat(70_000)).failsWith(2, "64 KiB");
  }

  @Test
  void expiryIsTurnedOnAndOff() {
    create("id");
    String past = json("{'id':'past','t':" + (System.currentTimeMillis() / 1000 - 60) + "}");
    load(past + json("\n{'id':'zero','t':0}")).out();

    assertThat(table("ttl", "t", "--wait").out()).contains("items expire by");
    assertThat(items(table("scan"))).containsExactly(json("{'id':'zero','t':0}"));
    table("ttl", "other").failsWith(2, "turn that off");
    table("ttl").failsWith(2, "either ATTR or --off");
    assertThat(table("ttl", "--off").out()).contains("no item expires");
    load(past).out();
    assertThat(items(table("scan"))).hasSize(2);
  }

  @Test
  void batchesGetInOrderAndDeleteWhatAScanPrints() {
    create("id:number");
    String all = lines(150, "{'id':%d,'v':true}");
    load(all).out();

    String low = String.join("\n", items(table("scan", "--where", "id < 120")));
    assertThat(pipe(low, "table", "batch-delete", name).out()).contains("120 keys");
    assertThat(items(pipe(lines(150, "{'id':%d}"), "table", "batch-get", name)))
        .isEqualTo(all.lines().skip(120).toList());
    assertThat(pipe(json("{'id':1}"), "table", "batch-get", name, "--json").out())
        .contains(json("{'item':null}"));
    pipe(json("{'id':'x'}"), "table", "batch-get", name).failsWith(2, "line 1");
    pipe(json("{'v':1}"), "table", "batch-delete", name).failsWith(2, "Nothing was deleted");
  }

  @Test
  void batchOfGetsGoesOnPastAFullResponse() {
    create("id:number");
    String all = lines(14, "{'id':%d,'v':'" + "x".repeat(390_000) + "'}");
    load(all).out();

    List<String> got = items(pipe(lines(14, "{'id':%d}"), "table", "batch-get", name));
    assertThat(got.equals(all.lines().toList())).isTrue();
    table("drop").out();
  }

  private JsonNode described() throws IOException {
    return JSON.readTree(table("describe", "--json").out());
  }

  private static String lines(int count, String format) {
    return IntStream.range(0, count)
        .mapToObj(i -> json(format).formatted(i) + "\n")
        .collect(Collectors.joining());
  }
}
