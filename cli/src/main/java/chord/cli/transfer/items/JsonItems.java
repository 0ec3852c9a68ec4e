package chord.cli.transfer.items;

import static chord.cli.text.MalformedException.require;

import chord.cli.text.ImportSource;
import chord.cli.text.ItemJson;
import chord.cli.text.MalformedException;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads items from JSON Lines or a {@link JsonDocument}. Each is plain, or {@link DynamoJson}. */
public final class JsonItems implements ImportSource<AttributeMap> {
  private final ImportSource<String> texts;
  private final String partitionKey;
  private final String advice;

  /** Made when it is first needed, since its classes take a while to load. */
  private @Nullable DynamoJson dynamo;

  public JsonItems(InputStream in, String partitionKey) throws IOException {
    this(in, partitionKey, "give one item on each line or an array of items, or add --csv for CSV");
  }

  /** The advice is for a line that is no JSON object. */
  public JsonItems(InputStream in, String partitionKey, String advice) throws IOException {
    this.advice = advice;
    this.texts = JsonDocument.orLines(in, partitionKey);
    this.partitionKey = partitionKey;
  }

  @Override
  public @Nullable AttributeMap next()
      throws IOException, MalformedException, InterruptedException {
    String text = texts.next();
    if (text == null) {
      return null;
    }
    require(text.stripLeading().startsWith("{"), "not a JSON object; " + advice);
    AttributeMap plain;
    try {
      plain = ItemJson.readItem(text);
    } catch (MalformedException e) {
      // With its types, an item may be longer and deeper than any plain one.
      return readTyped(text).orElseThrow(() -> e);
    }
    AttributeValue key = plain.getValuesMap().get(partitionKey);
    return key == null || key.hasMapValue() ? readTyped(text).orElse(plain) : plain;
  }

  @Override
  public long lineNumber() {
    return texts.lineNumber();
  }

  @Override
  public List<String> notes() {
    return texts.notes();
  }

  private Optional<AttributeMap> readTyped(String text) throws MalformedException {
    if (dynamo == null) {
      dynamo = new DynamoJson(partitionKey);
    }
    return dynamo.read(text);
  }
}
