package chord.cli.table;

import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.text.Json;
import chord.cli.text.ValueType;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DropIndexRequest;
import chord.proto.v1.DropTableRequest;
import chord.proto.v1.IndexState;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import chord.proto.v1.NewIndex;
import chord.proto.v1.TableDescription;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

/** The commands that define tables and indexes, and show them. */
public final class DefinitionCommands {
  private DefinitionCommands() {}

  /** Reads {@code ATTR[:TYPE]}. */
  static final class KeyConverter implements ITypeConverter<KeyAttribute> {
    @Override
    public KeyAttribute convert(String text) {
      ValueType.Typed key =
          ValueType.Typed.parse(
              text, List.of(ValueType.STRING, ValueType.NUMBER, ValueType.BINARY));
      return KeyAttribute.newBuilder()
          .setName(key.name())
          .setType(KeyType.valueOf("KEY_TYPE_" + key.type().name()))
          .build();
    }
  }

  /** Reads {@code INDEX=ATTR[:TYPE][,ATTR[:TYPE]]}. */
  static final class IndexConverter implements ITypeConverter<NewIndex> {
    @Override
    public NewIndex convert(String text) {
      String[] named = text.split("=", 2);
      String[] keys = named[named.length - 1].split(",", -1);
      if (named.length < 2 || keys.length > 2) {
        throw new TypeConversionException(
            "give a name, a partition key and perhaps a sort key, as in by-room=room,time:number");
      }
      KeyConverter key = new KeyConverter();
      NewIndex.Builder index =
          NewIndex.newBuilder().setName(named[0]).setPartitionKey(key.convert(keys[0].strip()));
      return (keys.length == 1 ? index : index.setSortKey(key.convert(keys[1].strip()))).build();
    }
  }

  /** The keys of a new table or index. */
  static final class KeyOptions {
    @Option(
        names = "--partition-key",
        paramLabel = "ATTR[:TYPE]",
        required = true,
        converter = KeyConverter.class,
        description = "What a query looks up. TYPE is string (default), number or binary.")
    KeyAttribute partition = KeyAttribute.getDefaultInstance();

    @Option(
        names = "--sort-key",
        paramLabel = "ATTR[:TYPE]",
        converter = KeyConverter.class,
        description = "What orders the items of one partition.")
    @Nullable KeyAttribute sort;

    Schema.Keys keys() {
      return new Schema.Keys(partition, sort);
    }
  }

  @Command(name = "create", description = "Create a table.")
  public static final class Create extends NamedTableCommand {
    @Mixin KeyOptions options = new KeyOptions();

    @Option(
        names = "--ttl-attribute",
        paramLabel = "ATTR",
        description =
            "Have each item expire at the time in this attribute, a number of seconds since 1970.")
    @Nullable String ttlAttribute;

    @Option(
        names = "--index",
        paramLabel = "INDEX=KEYS",
        converter = IndexConverter.class,
        description =
            "An index with its partition key and perhaps a sort key, as in by-room=room,time:number. May be repeated.")
    List<NewIndex> indexes = List.of();

    @Option(names = "--label", paramLabel = "NAME=TEXT", description = LabelOptions.SET)
    Map<String, String> labels = Map.of();

    @Override
    public void run(ChordClient client) {
      CommandException.require(
          !"".equals(ttlAttribute), "--ttl-attribute needs the name of an attribute", "");
      CreateTableRequest request =
          options
              .keys()
              .createTable(
                  table, ttlAttribute == null ? "" : TtlCommand.attributeName(ttlAttribute))
              .addAllIndexes(indexes)
              .putAllLabels(labels)
              .build();
      Schema created = new Schema(changed(client.tables().create(request)));
      print(SchemaView.json(created), "created table " + table);
    }
  }

  @Command(name = "list", description = "Print the names of all tables.")
  public static final class ListAll extends ClientCommand {
    @Override
    public void run(ChordClient client) {
      List<String> names =
          Schema.fetchAll(client.tables()).stream().map(TableDescription::getName).toList();
      print(
          () -> Json.putTexts(Json.object(), "tables", names),
          () -> names.forEach(console::println));
    }
  }

  @Command(name = "describe", description = "Show a table's keys, labels and indexes.")
  public static final class Describe extends NamedTableCommand {
    @Override
    public void run(ChordClient client) {
      Schema schema = schema(client);
      print(() -> SchemaView.json(schema), () -> SchemaView.print(schema, console));
    }
  }

  @Command(name = "drop", description = "Delete a table, with all its items and indexes.")
  public static final class Drop extends NamedTableCommand {
    @Override
    public void run(ChordClient client) {
      changed(client.tables().drop(DropTableRequest.newBuilder().setTable(table).build()));
      print(Json.object().put("dropped", true), "dropped table " + table);
    }
  }

  @Command(
      name = "add-index",
      description = {
        "Add a secondary index, while writes go on.",
        "Items that lack its keys are left out. It answers queries once it is ready."
      })
  public static final class AddIndex extends NamedTableCommand {
    @Parameters(index = "1", paramLabel = "INDEX", description = "A name for the index.")
    String index = "";

    @Mixin KeyOptions options = new KeyOptions();

    @Mixin LabelOptions labels = new LabelOptions();

    @Option(names = "--wait", description = "Return only once the index is ready.")
    boolean waitUntilReady;

    @Override
    public void run(ChordClient client) throws InterruptedException {
      AddIndexRequest request =
          options.keys().addIndex(table, index).setLabels(labels.change()).build();
      Schema added = new Schema(changed(client.tables().addIndex(request)));
      Schema now = waitUntilReady ? awaitReady(client, added) : added;
      print(SchemaView.json(now), "index " + index + " is " + SchemaView.state(now.index(index)));
    }

    private Schema awaitReady(ChordClient client, Schema added) throws InterruptedException {
      Schema now =
          follow(
              client,
              added,
              "The index was added.",
              schema ->
                  Optional.of(schema.index(index))
                      .filter(described -> described.getState() == IndexState.INDEX_STATE_BUILDING)
                      .map(SchemaView::state));
      if (now.index(index).getState() != IndexState.INDEX_STATE_READY) {
        throw CommandException.badInput("index " + index + " was dropped meanwhile", "");
      }
      return now;
    }
  }

  @Command(name = "drop-index", description = "Delete an index. The table's items stay.")
  public static final class DropIndex extends NamedTableCommand {
    @Parameters(index = "1", paramLabel = "INDEX", description = "The index.")
    String index = "";

    @Mixin LabelOptions labels = new LabelOptions();

    @Override
    public void run(ChordClient client) {
      DropIndexRequest request =
          DropIndexRequest.newBuilder()
              .setTable(table)
              .setIndex(index)
              .setLabels(labels.change())
              .build();
      changed(client.tables().dropIndex(request));
      print(Json.object().put("dropped", true), "dropped index " + index);
    }
  }

  /** The answer to a change of a definition. The user gave no condition, so none can fail. */
  static <T> T changed(Outcome<T> outcome) {
    if (outcome instanceof Outcome.Mismatch<T> taken) {
      throw CommandException.badInput(taken.reason(), "Choose another name, or drop it first.");
    } else if (outcome instanceof Outcome.Unknown<T> unknown) {
      throw CommandException.of(unknown)
          .withAdvice("It may or may not have happened. See `chord table describe`.");
    }
    return outcome.orThrow();
  }
}
