package chord.cli;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.Limits;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.Entry;
import chord.proto.v1.PutResult;
import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream of entries with a few batches in flight.
 *
 * <p>No key is ever in flight twice, so the last entry for a key wins however the batches are
 * reordered or retried. A write of unknown outcome is sent again, but its first try could still
 * land at any time. So its key stays in doubt, and a later line for that key ends the import.
 */
final class Importer {
  private static final int BATCHES_IN_FLIGHT = 4;
  private static final int BATCH_ENTRIES = Limits.MAX_BATCH_ENTRIES / 2;

  private static final int MAX_KEYS_IN_DOUBT = 20_000;

  /** Consecutive lines, with only the last entry for each key. */
  private static final class Batch {
    final Map<ByteString, Entry> entries = new LinkedHashMap<>();
    int bytes;
    int lines;
    long lastLine;
  }

  private record Sent(Batch batch, CompletableFuture<Outcome<BatchPutResponse>> reply) {}

  private final ChordClient client;
  private final Duration timeout;
  private final Progress progress;
  private final Queue<Sent> inFlight = new ArrayDeque<>();
  private final Set<ByteString> inDoubt = new HashSet<>();
  private Batch filling = new Batch();
  private long imported;
  private long importedUpToLine;
  private boolean peerAnswered;

  Importer(ChordClient client, Duration timeout, Progress progress) {
    this.client = client;
    this.timeout = timeout;
    this.progress = progress;
  }

  void add(Entry entry, long line) throws InterruptedException {
    int bytes = Limits.batchBytes(entry);
    if (filling.entries.size() == BATCH_ENTRIES || filling.bytes + bytes > Limits.MAX_BATCH_BYTES) {
      send();
    }
    filling.entries.put(entry.getKey(), entry);
    filling.bytes += bytes;
    filling.lines++;
    filling.lastLine = line;
  }

  /** Waits until all that was added is written, and returns how many entries that is. */
  long finish() throws InterruptedException {
    if (filling.lines > 0) {
      send();
    }
    while (!inFlight.isEmpty()) {
      completeOldest();
    }
    return imported;
  }

  private void send() throws InterruptedException {
    while (inFlight.size() == BATCHES_IN_FLIGHT || inFlight.stream().anyMatch(this::sharesAKey)) {
      completeOldest();
    }
    if (!Collections.disjoint(inDoubt, filling.entries.keySet())) {
      throw stopped(
          new Outcome.Unknown<>("a key comes again, and an earlier write to it could still land"));
    }
    inFlight.add(new Sent(filling, client.async().batchPut(request(filling.entries.values()))));
    filling = new Batch();
  }

  private boolean sharesAKey(Sent sent) {
    return !Collections.disjoint(sent.batch().entries.keySet(), filling.entries.keySet());
  }

  /** Resends what was not written for sure, until the timeout has passed with no progress. */
  private void completeOldest() throws InterruptedException {
    Sent oldest = inFlight.remove();
    List<Entry> unwritten = new ArrayList<>(oldest.batch().entries.values());
    Patience patience = new Patience(timeout);
    Outcome<BatchPutResponse> outcome = oldest.reply().join();
    while (true) {
      int before = unwritten.size();
      Outcome.Failure<?> failure = removeWritten(unwritten, outcome);
      if (failure == null) {
        break;
      }
      if (unwritten.size() < before) {
        patience.renew();
      }
      boolean hopeless =
          failure instanceof Outcome.Invalid || !peerAnswered || inDoubt.size() > MAX_KEYS_IN_DOUBT;
      if (hopeless || !patience.pause()) {
        throw stopped(failure);
      }
      outcome = client.batchPut(request(unwritten));
    }
    imported += oldest.batch().lines;
    importedUpToLine = oldest.batch().lastLine;
    progress.show("imported " + Words.count(imported, "line"));
  }

  /** Returns the worst thing that befell the entries that remain, or null if none does. */
  private Outcome.@Nullable Failure<?> removeWritten(
      List<Entry> entries, Outcome<BatchPutResponse> outcome) {
    peerAnswered |= !(outcome instanceof Outcome.Unavailable<?> down) || down.peerAnswered();
    if (outcome instanceof Outcome.Failure<?> failure) {
      if (failure instanceof Outcome.Unknown) {
        entries.forEach(entry -> inDoubt.add(entry.getKey()));
      }
      return failure;
    }
    List<Entry> sent = List.copyOf(entries);
    entries.clear();
    Outcome.Failure<?> worst = null;
    for (int i = 0; i < sent.size(); i++) {
      PutResult result = outcome.orThrow().getResults(i);
      if (result.hasUnavailable()) {
        entries.add(sent.get(i));
        worst = worst != null ? worst : new Outcome.Unavailable<>(result.getUnavailable(), true);
      } else if (!result.hasVersion()) {
        entries.add(sent.get(i));
        inDoubt.add(sent.get(i).getKey());
        worst = new Outcome.Unknown<>(result.getUnknown());
      }
    }
    return worst;
  }

  private CommandException stopped(Outcome.Failure<?> failure) {
    if (!peerAnswered && inFlight.stream().allMatch(Importer::wroteNothing)) {
      return CommandException.of(failure);
    }
    String done =
        imported == 0
            ? "Some lines may have been imported."
            : "All up to line " + importedUpToLine + " was imported, and perhaps more.";
    return CommandException.of(failure)
        .withAdvice(done + " Import again once `chord ring` is healthy.");
  }

  private static boolean wroteNothing(Sent sent) {
    return sent.reply().join() instanceof Outcome.Unavailable;
  }

  private static BatchPutRequest request(Iterable<Entry> entries) {
    return BatchPutRequest.newBuilder().addAllEntries(entries).build();
  }
}
