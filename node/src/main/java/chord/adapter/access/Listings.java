package chord.adapter.access;

import static java.util.Objects.requireNonNull;

import chord.core.id.Point;
import chord.core.node.Node;
import chord.core.port.Scheduler;
import chord.core.replication.Command;
import chord.core.replication.Command.ListSpan;
import chord.core.replication.CommandOutcome;
import chord.core.replication.CommandOutcome.Listing;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Recipient;
import chord.core.replication.Span;
import chord.core.table.TableDefinition;
import chord.core.table.TableOutcome;
import chord.core.table.TableRequest;
import chord.core.table.format.DefinitionFormat;
import chord.core.table.format.Keyspace;
import chord.core.table.format.TableKeys;
import chord.core.user.Rights;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Reads one page of a listing for a user with limited rights. The page has only what that user may
 * read, and its cursor names nothing else.
 */
final class Listings {
  private static final Span CATALOG =
      new Span(
          TableKeys.CATALOG,
          Key.afterAllAt(TableKeys.CATALOG.point()),
          TableKeys.DEFINITIONS,
          TableKeys.CATALOG.name(),
          false,
          512,
          1 << 20);

  private final Node node;
  private final Scheduler scheduler;
  private final Rights rights;
  private final long deadline;
  private final UnaryOperator<String> deny;

  /** {@code deny} logs that a right is lacking, and gives the reason to answer with. */
  Listings(
      Node node, Scheduler scheduler, Rights rights, Duration timeout, UnaryOperator<String> deny) {
    this.node = node;
    this.scheduler = scheduler;
    this.rights = rights;
    this.deadline = scheduler.nanoTime() + timeout.toNanos();
    this.deny = deny;
  }

  void list(Command command, Recipient recipient, Consumer<CommandOutcome> done) {
    if (!(command instanceof ListSpan list)
        || list.span().space() == Key.PLAIN
        || list.span().space() == Span.MEMCACHED_ITEMS
        || list.span().space() == Key.ALWAYS_WRITABLE) {
      node.execute(
          command,
          timeLeft(),
          recipient,
          outcome ->
              done.accept(
                  outcome instanceof Listing page ? readableKeys(command.key(), page) : outcome));
    } else if (list.span().space() == TableKeys.DEFINITIONS) {
      listDefinitions(list, recipient, new ArrayList<>(), done);
    } else {
      listItems(list, CATALOG, recipient, done);
    }
  }

  void listTables(TableRequest.ListTables request, Consumer<TableOutcome> done) {
    listTables(request, new ArrayList<>(), done);
  }

  private Listing readableKeys(Key start, Listing page) {
    List<KeyRecord> all = page.records();
    Key next = page.next();
    if (next != null && next.name().size() > 0 && !rights.mayRead(next.name())) {
      Point passed = (all.isEmpty() ? start : all.get(all.size() - 1).key()).point();
      next =
          passed.equals(next.point())
              ? Key.afterAllAt(passed)
              : Key.firstAt(next.point().roundedDownTowards(passed));
    }
    return new Listing(
        all.stream().filter(each -> rights.mayRead(each.key().name())).toList(), next);
  }

  private void listTables(
      TableRequest.ListTables request, List<TableDefinition> found, Consumer<TableOutcome> done) {
    node.execute(
        request,
        timeLeft(),
        outcome -> {
          if (!(outcome instanceof TableOutcome.Tables page)) {
            done.accept(outcome);
            return;
          }
          page.tables().stream()
              .filter(each -> rights.maySeeTable(each.name()))
              .forEach(found::add);
          endAtVisibleTable(
              found,
              page.next(),
              rights::maySeeTable,
              TableDefinition::name,
              next -> done.accept(new TableOutcome.Tables(found, next)),
              next -> listTables(new TableRequest.ListTables(next), found, done));
        });
  }

  /** Stored definitions lead to the items, so only a reader of the table gets one. */
  private void listDefinitions(
      ListSpan list, Recipient recipient, List<KeyRecord> found, Consumer<CommandOutcome> done) {
    read(
        list,
        recipient,
        done,
        page -> {
          page.records().stream().filter(each -> mayReadTable(each.key())).forEach(found::add);
          endAtVisibleTable(
              found,
              page.next(),
              this::mayReadTable,
              KeyRecord::key,
              next -> done.accept(new Listing(found, next)),
              next ->
                  listDefinitions(
                      new ListSpan(list.span().from(next), list.eventual()),
                      recipient,
                      found,
                      done));
        });
  }

  /**
   * A cursor among tables holds a table's name, so it must be one that the user may see. If the
   * next is not, the last table found is left for the next call to start at, or more are read.
   */
  private static <T, C> void endAtVisibleTable(
      List<T> found,
      @Nullable C next,
      Predicate<C> visible,
      Function<T, C> cursorOf,
      Consumer<@Nullable C> end,
      Consumer<C> readOn) {
    if (next == null || visible.test(next)) {
      end.accept(next);
    } else if (found.size() > 1) {
      end.accept(cursorOf.apply(found.remove(found.size() - 1)));
    } else {
      readOn.accept(next);
    }
  }

  /**
   * A span of items knows its table only by id, so this looks for the name in the rest of the
   * catalog first. Any copy will do, as an id never passes to another name.
   */
  private void listItems(
      ListSpan list, Span catalog, Recipient recipient, Consumer<CommandOutcome> done) {
    Span span = list.span();
    read(
        new ListSpan(catalog, true),
        Recipient.ANY,
        done,
        tables -> {
          Key next = tables.next();
          if (tables.records().stream().anyMatch(table -> grants(table, span))) {
            read(
                list,
                recipient,
                done,
                page -> done.accept(new Listing(page.records(), span.withoutOthers(page.next()))));
          } else if (next != null) {
            listItems(list, catalog.from(next), recipient, done);
          } else {
            done.accept(new Denied(deny.apply("read a table with this id")));
          }
        });
  }

  private boolean grants(KeyRecord definition, Span items) {
    if (!mayReadTable(definition.key())) {
      return false;
    }
    String name = TableKeys.tableOf(definition.key());
    Keyspace keyspace =
        DefinitionFormat.decode(name, requireNonNull(definition.value()).bytes()).items();
    return keyspace != null && TableKeys.prefix(keyspace.id()).equals(items.prefix());
  }

  private boolean mayReadTable(Key definition) {
    return rights.mayReadTable(TableKeys.tableOf(definition));
  }

  private void read(
      ListSpan list, Recipient recipient, Consumer<CommandOutcome> failed, Consumer<Listing> then) {
    node.execute(
        list,
        timeLeft(),
        recipient,
        outcome -> {
          if (outcome instanceof Listing page) {
            then.accept(page);
          } else {
            failed.accept(outcome);
          }
        });
  }

  private Duration timeLeft() {
    return Duration.ofNanos(Math.max(0, deadline - scheduler.nanoTime()));
  }
}
