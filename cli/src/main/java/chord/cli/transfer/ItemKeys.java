package chord.cli.transfer;

import chord.cli.table.Schema;
import chord.cli.text.ImportSource;
import chord.cli.text.MalformedException;
import chord.cli.transfer.items.JsonItems;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.PrimaryKey;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the keys of the items in JSON input. */
final class ItemKeys implements ImportSource<PrimaryKey> {
  private final JsonItems items;
  private final Schema schema;

  ItemKeys(InputStream in, Schema schema) throws IOException {
    this.items =
        new JsonItems(in, schema.keys().partition().getName(), "give one key on each line");
    this.schema = schema;
  }

  @Override
  public @Nullable PrimaryKey next() throws IOException, MalformedException, InterruptedException {
    AttributeMap item = items.next();
    return item == null ? null : schema.keyIn(item);
  }

  @Override
  public long lineNumber() {
    return items.lineNumber();
  }

  @Override
  public List<String> notes() {
    return items.notes();
  }
}
