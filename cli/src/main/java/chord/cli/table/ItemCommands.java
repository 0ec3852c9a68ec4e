package chord.cli.table;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.CommandException;
import chord.cli.text.ItemJson;
import chord.cli.text.Json;
import chord.cli.text.Lines;
import chord.cli.text.MalformedException;
import chord.cli.text.Wording;
import chord.client.ChordClient;
import chord.client.Items;
import chord.proto.v1.AttributeMap;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.PrimaryKey;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.StoredItem;
import chord.proto.v1.UpdateItemRequest;
import chord.proto.v1.WriteItemRequest;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that read or write one item. */
public final class ItemCommands {
  private static final String NOT_INTACT = "Give UTF-8, and write U+FFFD in JSON as \\ufffd.";

  private ItemCommands() {}

  @Command(
      name = "put",
      description = "Write an item in place of any with its key, and print its version.",
      footer = Expression.HELP)
  public static final class Put extends NamedTableCommand {
    @Parameters(
        index = "1",
        arity = "0..1",
        paramLabel = "JSON",
        description = "An object, with the key attributes. Default: standard input.")
    @Nullable String item;

    @Option(names = "--file", paramLabel = "FILE", description = "Read the item from a file.")
    @Nullable Path file;

    @Mixin ConditionOptions conditions = new ConditionOptions();
    @Mixin OldItemOption old = new OldItemOption();

    @Override
    public void run(ChordClient client) {
      PutItemRequest request =
          PutItemRequest.newBuilder()
              .setTable(table)
              .putAllItem(readItem().getValuesMap())
              .setCondition(conditions.condition(() -> schema(client)))
              .build();
      if (old.wanted) {
        old.write(client.tables(), WriteItemRequest.newBuilder().setPut(request), console, json);
      } else {
        printVersion(client.tables().put(request).orThrow().getVersion());
      }
    }

    private AttributeMap readItem() {
      try {
        if (item == null || item.equals("-")) {
          return ItemJson.readItem(readInput());
        }
        MalformedException.require(file == null, "give JSON or --file (CHORD_FILE), not both");
        ArgumentBytes.requireIntact("JSON", item, NOT_INTACT);
        return ItemJson.readItem(item);
      } catch (MalformedException e) {
        throw CommandException.badInput(String.valueOf(e.getMessage()), "Nothing was written.");
      }
    }

    private String readInput() throws MalformedException {
      try (InputStream in = console.open(file)) {
        Lines lines = new Lines(in);
        StringBuilder text = new StringBuilder();
        for (String line = lines.next(); line != null; line = lines.next()) {
          MalformedException.require(
              text.append(line).length() <= Lines.MAX_BYTES, ItemJson.TOO_LARGE);
        }
        return text.toString();
      } catch (IOException e) {
        throw CommandException.cannot("read the item", e);
      }
    }
  }

  /** A command whose arguments are an item's key. */
  abstract static class Keyed extends NamedTableCommand {
    @Parameters(
        index = "1",
        paramLabel = "PARTITION",
        description = "The partition key's value: text, a number or base64, by its type.")
    String partition = "";

    @Parameters(
        index = "2",
        arity = "0..1",
        paramLabel = "SORT",
        description = "The sort key's value, if the table has one.")
    @Nullable String sort;

    PrimaryKey key(Schema schema) {
      AttributeValue first = Schema.argument("PARTITION", schema.keys().partition(), partition);
      KeyAttribute sortKey = schema.keys().sort();
      if (sortKey == null && sort != null) {
        throw CommandException.badInput(
            "table " + table + " has no sort key", "Give only PARTITION.");
      } else if (sortKey == null) {
        return Items.key(first);
      } else if (sort == null) {
        throw CommandException.badInput(
            "the sort key " + Wording.quoted(sortKey.getName()) + " is missing",
            "Give SORT too, or read a whole partition with `chord table query`.");
      }
      return Items.key(first, Schema.argument("SORT", sortKey, sort));
    }

    void print(StoredItem item) {
      ObjectNode plain = ItemJson.write(item);
      console.printJson(
          json ? Json.putVersion(Json.object().set("item", plain), item.getVersion()) : plain);
    }
  }

  @Command(name = "get", description = "Print an item, and with --json also its version.")
  public static final class Get extends Keyed {
    @Mixin SelectOption select = new SelectOption();

    @Override
    public void run(ChordClient client) {
      GetItemRequest request =
          GetItemRequest.newBuilder()
              .setTable(table)
              .addAllProjection(select.projection())
              .setKey(key(schema(client)))
              .build();
      print(client.tables().get(request).orThrow());
    }
  }

  @Command(
      name = "update",
      description = {
        "Change some of an item's attributes atomically, and print the new item.",
        "An absent item is created, unless --if-exists is given."
      },
      footer = {
        Expression.HELP,
        "",
        "A FORMULA reads the item as it was. In it a bare word is a path, and text needs",
        "quotes. It has +, -, size(PATH), if_not_exists(PATH, F), list_append(F, F).",
        "",
        "For example:",
        "  chord table update chat ada 1 --set text=hi --add likes=1 --remove draft",
        "  chord table update people ada --set address.city=Oslo --remove 'tags[0]'",
        "  chord table update stock pen --add count=-3 --if 'count >= 3'",
        "  chord table update stock pen --add 'colours=[\"red\"]' --compute 'was = count'"
      })
  public static final class Update extends Keyed {
    @Mixin ChangeOptions changes = new ChangeOptions();
    @Mixin ConditionOptions conditions = new ConditionOptions();
    @Mixin OldItemOption old = new OldItemOption();

    @Override
    public void run(ChordClient client) {
      changes.requireAny();
      ArgumentBytes.requireIntact("an argument", partition + sort + changes.given(), NOT_INTACT);
      Schema schema = schema(client);
      UpdateItemRequest request =
          UpdateItemRequest.newBuilder()
              .setTable(table)
              .setKey(key(schema))
              .addAllChanges(changes.read(schema))
              .setCondition(conditions.condition(() -> schema))
              .build();
      if (old.wanted) {
        old.write(client.tables(), WriteItemRequest.newBuilder().setUpdate(request), console, json);
      } else {
        print(client.tables().update(request).orThrow());
      }
    }
  }

  @Command(
      name = "delete",
      description = "Delete an item, whether or not it exists.",
      footer = Expression.HELP)
  public static final class Delete extends Keyed {
    @Mixin ConditionOptions conditions = new ConditionOptions();
    @Mixin OldItemOption old = new OldItemOption();

    @Override
    public void run(ChordClient client) {
      Schema schema = schema(client);
      DeleteItemRequest request =
          DeleteItemRequest.newBuilder()
              .setTable(table)
              .setKey(key(schema))
              .setCondition(conditions.condition(() -> schema))
              .build();
      if (old.wanted) {
        old.write(client.tables(), WriteItemRequest.newBuilder().setDelete(request), console, json);
        return;
      }
      client.tables().delete(request).orThrow();
      if (json) {
        console.printJson(Json.object().put("deleted", true));
      }
    }
  }
}
