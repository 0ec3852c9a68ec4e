package chord.cli.table;

import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.PollingDeadline;
import chord.cli.common.ProgressLine;
import chord.cli.text.Json;
import chord.cli.text.ValueType;
import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.DropIndexRequest;
import chord.proto.v1.DropTableRequest;
import chord.proto.v1.IndexState;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import chord.proto.v1.TableDescription;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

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

    @Override
    public void run(ChordClient client) {
      CommandException.require(
          !"".equals(ttlAttribute), "--ttl-attribute needs the name of an attribute", "");
      CreateTableRequest request =
          options.keys().createTable(table, ttlAttribute == null ? "" : ttlName(ttlAttribute));
      Schema created = new Schema(changed(client.tables().create(request)));
      print(SchemaView.json(created), "created table " + table);
    }

    /** It may be written as a key is, lest "expires:number" name an attribute that no item has. */
    private static String ttlName(String text) {
      return text.replaceFirst("(?<=.):number$", "");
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

  @Command(name = "describe", description = "Show a table's keys, and its indexes' progress.")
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

    @Option(names = "--wait", description = "Return only once the index is ready.")
    boolean waitUntilReady;

    @Override
    public void run(ChordClient client) throws InterruptedException {
      Schema added =
          new Schema(changed(client.tables().addIndex(options.keys().addIndex(table, index))));
      Schema now = waitUntilReady ? awaitReady(client, added) : added;
      print(SchemaView.json(now), "index " + index + " is " + SchemaView.state(now.index(index)));
    }

    /** A backfill takes as long as its table is large, so only silence ends the wait. */
    private Schema awaitReady(ChordClient client, Schema added) throws InterruptedException {
      Schema now = added;
      PollingDeadline deadline = new PollingDeadline(timeout);
      try (ProgressLine progress = new ProgressLine(console)) {
        while (now.index(index).getState() == IndexState.INDEX_STATE_BUILDING) {
          progress.show(SchemaView.state(now.index(index)));
          boolean mayRetry = deadline.pause();
          try {
            now = schema(client);
            deadline.renew();
          } catch (Outcome.FailedException e) {
            if (!mayRetry) {
              throw CommandException.of(e.failure())
                  .withAdvice("The index was added. Follow it with `chord table describe`.");
            }
          }
        }
      }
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

    @Override
    public void run(ChordClient client) {
      DropIndexRequest request =
          DropIndexRequest.newBuilder().setTable(table).setIndex(index).build();
      changed(client.tables().dropIndex(request));
      print(Json.object().put("dropped", true), "dropped index " + index);
    }
  }

  /** The answer to a change of a definition. The user gave no condition, so none can fail. */
  private static <T> T changed(Outcome<T> outcome) {
    if (outcome instanceof Outcome.Mismatch<T> taken) {
      throw CommandException.badInput(taken.reason(), "Choose another name, or drop it first.");
    } else if (outcome instanceof Outcome.Unknown<T> unknown) {
      throw CommandException.of(unknown)
          .withAdvice("It may or may not have happened. See `chord table describe`.");
    }
    return outcome.orThrow();
  }
}
