package chord.cli.transfer;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toCollection;

import chord.cli.common.CommandException;
import chord.cli.common.Console;
import chord.cli.common.Exit;
import chord.cli.common.PollingDeadline;
import chord.cli.text.Wording;
import chord.client.Outcome;
import chord.client.Salvage;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap;
import chord.proto.v1.ApEntry;
import chord.proto.v1.Entry;
import chord.proto.v1.RangeState;
import chord.proto.v1.ReadCatalogRequest;
import chord.proto.v1.ReadCatalogResponse;
import chord.proto.v1.ReadRangeRequest;
import chord.proto.v1.ReadRangeResponse;
import chord.proto.v1.StoredItem;
import chord.proto.v1.TableDescription;
import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The source for {@code export --salvage}: it reads the ranges that have a majority of their
 * copies, and notes the others. It asks the ring for those beforehand, so that they cost no timeout
 * each.
 */
final class SalvagedRing implements ExportSource {
  private final Salvage ring;
  private final Duration timeout;
  private final List<Range> ranges = new ArrayList<>();
  private final RangeMap<Boolean> unreadable = new RangeMap<>();
  private final Map<String, Long> tableIds = new HashMap<>();
  private @Nullable String catalogProblem;

  /** The time for trying failed reads again, which all ranges share. It starts with the first. */
  private @Nullable PollingDeadline retries;

  SalvagedRing(Salvage ring, Duration timeout) {
    this.ring = ring;
    this.timeout = timeout;
    ranges.addAll(survey());
  }

  @Override
  public List<TableDescription> tables() {
    Map<Long, TableDescription> tables = readCatalog();
    tables.forEach((id, table) -> tableIds.put(table.getName(), id));
    return List.copyOf(tables.values());
  }

  @Override
  public void readItems(TableDescription table, Consumer<List<StoredItem>> pages)
      throws InterruptedException {
    long id = requireNonNull(tableIds.get(table.getName()));
    read(ReadRangeRequest.newBuilder().setTableId(id), page -> pages.accept(page.getItemsList()));
  }

  @Override
  public Set<String> dropped() {
    if (tableIds.isEmpty() || catalogProblem != null) {
      return Set.of();
    }
    Set<Long> remaining = readCatalog().keySet();
    return tableIds.keySet().stream()
        .filter(name -> catalogProblem == null && !remaining.contains(tableIds.get(name)))
        .collect(toCollection(TreeSet::new));
  }

  @Override
  public void readKeys(ByteString prefix, Consumer<List<Entry>> pages) throws InterruptedException {
    read(
        ReadRangeRequest.newBuilder().setKeyPrefix(prefix),
        page -> pages.accept(page.getEntriesList()));
  }

  @Override
  public void readApKeys(ByteString prefix, Consumer<List<ApEntry>> pages)
      throws InterruptedException {
    read(
        ReadRangeRequest.newBuilder().setApKeyPrefix(prefix),
        page -> pages.accept(page.getApEntriesList()));
  }

  /** Names what is missing on standard error, and throws if anything is. */
  void reportLosses(Console console, String exported) {
    RangeMap<Boolean> readable = new RangeMap<>();
    unreadable.gaps(Range.ALL).forEach(range -> readable.put(range, true));
    List<Range> missing = readable.gaps(Range.ALL);
    for (Range range : missing) {
      console.warn("unreadable range: " + range.first().toHex() + " to " + range.last().toHex());
    }
    if (catalogProblem != null) {
      console.warn(catalogProblem);
    }
    if (!missing.isEmpty() || catalogProblem != null) {
      double share = missing.stream().mapToDouble(Range::fraction).sum();
      throw new CommandException(
          Exit.UNAVAILABLE,
          Wording.format(
              "the salvage is incomplete: %s, %.1f%% of the ring, could not be read",
              Wording.count(missing.size(), "range"), 100 * share),
          "The output has %s, and can be imported. For the rest, see `chord ring`."
              .formatted(exported));
    }
  }

  /** Notes the ranges that have no majority, and returns all. */
  private List<Range> survey() {
    List<Range> all = new ArrayList<>();
    for (RangeState state : ring.listRanges().orThrow().getRangesList()) {
      Range range = new Range(point(state.getFirst()), point(state.getLast()));
      all.add(range);
      if (!state.getHasMajority()) {
        unreadable.put(range, true);
      }
    }
    return all;
  }

  private Map<Long, TableDescription> readCatalog() {
    Map<Long, TableDescription> tables = new LinkedHashMap<>();
    ReadCatalogRequest.Builder request = ReadCatalogRequest.newBuilder();
    do {
      Outcome<ReadCatalogResponse> outcome = ring.readCatalog(request.build());
      if (outcome instanceof Outcome.Failure<?> failure) {
        catalogProblem =
            "the definitions of tables are unreadable, so any tables may be missing whole: "
                + failure.reason();
        break;
      }
      ReadCatalogResponse page = outcome.orThrow();
      page.getTablesList().forEach(table -> tables.put(table.getId(), table.getDescription()));
      if (page.getFromMinority()) {
        catalogProblem =
            "the definitions of tables are from a minority of their copies, so a table or index"
                + " that was created or dropped lately may be missing or present";
      }
      request.setCursor(page.getNextCursor());
    } while (!request.getCursor().isEmpty());
    return tables;
  }

  private void read(ReadRangeRequest.Builder request, Consumer<ReadRangeResponse> pages)
      throws InterruptedException {
    for (Range range : ranges) {
      request.setFirst(bytes(range.first())).setLast(bytes(range.last())).clearCursor();
      boolean more = true;
      while (more && !unreadable.gaps(range).isEmpty()) {
        Outcome<ReadRangeResponse> outcome = ring.readRange(request.build());
        if (outcome instanceof Outcome.Unavailable) {
          onFailure(range);
        } else {
          pages.accept(outcome.orThrow());
          request.setCursor(outcome.orThrow().getNextCursor());
          more = !request.getCursor().isEmpty();
        }
      }
    }
  }

  /** A node may just have failed, and with it other ranges; or a new leader may be on its way. */
  private void onFailure(Range range) throws InterruptedException {
    survey();
    if (retries == null) {
      retries = new PollingDeadline(timeout);
    }
    if (!unreadable.overlapping(range).isEmpty() || !retries.pause()) {
      unreadable.put(range, true);
    }
  }

  private static Point point(ByteString bytes) {
    return Point.read(bytes.asReadOnlyByteBuffer());
  }

  static ByteString bytes(Point point) {
    return ByteString.copyFrom(point.write(ByteBuffer.allocate(Point.BYTES)).array());
  }
}
