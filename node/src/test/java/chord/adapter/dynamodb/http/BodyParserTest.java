package chord.adapter.dynamodb.http;

import static chord.adapter.dynamodb.HttpTalk.json;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.dynamodb.api.ApiException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BodyParserTest {
  private static final String TEXT =
      """
      {"S": {"S": "größe \\ud83d\\ude00 😀\\n", "N": [true, false, null, {}, [[]]]},
       "😀": "", "": -1.5}""";

  @Test
  void treeIsTheSameWhereverTheBodyIsCut() {
    byte[] bytes = TEXT.getBytes(UTF_8);
    for (int cut = 1; cut < bytes.length; cut++) {
      BodyParser parser = new BodyParser();
      ByteBuffer first = ByteBuffer.wrap(bytes.clone(), 0, cut);
      parser.feed(first);
      Arrays.fill(first.array(), (byte) 0); // Netty reuses its buffers.
      parser.feed(ByteBuffer.wrap(bytes, cut, bytes.length - cut));

      assertThat(parser.finish()).as("cut at %s", cut).isEqualTo(json(TEXT));
    }
  }

  @Test
  void damagedBodyIsATreeOrAnErrorForTheClient() {
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] bytes = TEXT.getBytes(UTF_8);
      bytes[random.nextInt(bytes.length)] = (byte) random.nextInt();
      int cut = 1 + random.nextInt(bytes.length - 1);
      BodyParser parser = new BodyParser();
      try {
        parser.feed(ByteBuffer.wrap(bytes, 0, cut));
        parser.feed(ByteBuffer.wrap(bytes, cut, bytes.length - cut));
        parser.finish();
      } catch (ApiException error) {
        assertThat(error.type()).isEqualTo("SerializationException");
        refused++;
      }
    }
    assertThat(refused).isBetween(1, 19_999);
  }
}
