package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.port.Event;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Digest;
import chord.core.replication.ReplicaMessage.Digested;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One pass over a stable piece. It compares the members' digests page by page, sweeps the pages on
 * which they differ, and purges the tombstones and expired records that it meets.
 */
final class Repair {
  private final Context context;
  private final KeyQueues keys;
  private final List<Peer> members;
  private final Consumer<Boolean> done;
  private final List<Key> tombstones = new ArrayList<>();
  private Piece piece;

  /** Leaves silent members out: they get a pass of their own when they are back. */
  Repair(Context context, KeyQueues keys, Piece piece, Consumer<Boolean> done) {
    this.context = context;
    this.keys = keys;
    this.piece = piece;
    this.members = context.answering(piece.group().members());
    this.done = done;
  }

  /** A new term first, so that no write given up for lost can land behind the pass. */
  void start() {
    context
        .installs()
        .renew(piece, members, renewed -> resume(renewed, Key.firstAt(piece.range().first())));
  }

  private void resume(@Nullable Piece current, @Nullable Key from) {
    if (current == null || from == null || !context.leadership().holds(current)) {
      done.accept(current != null && from == null);
      return;
    }
    piece = current;
    context.backlog().notePage(piece.range());
    Consumer<Runnable> pace = keys.pace();
    Digest digest = new Digest(piece.term(), context.window(from, piece));
    context
        .rounds()
        .read(
            piece,
            from.point(),
            new Tally(members, Rounds.all(members)),
            peer -> digest,
            Digested.class,
            tally -> compare(from, tally, next -> pace.accept(() -> afterPage(next))));
  }

  private void compare(Key from, Tally tally, Consumer<@Nullable Key> goOn) {
    if (!tally.isReached()) {
      done.accept(false);
      return;
    }
    Set<Digested> digests = new LinkedHashSet<>();
    tally.forEach(Digested.class, (peer, digest) -> digests.add(digest));
    if (digests.size() == 1) {
      Digested agreed = digests.iterator().next();
      agreed.mortal().forEach(this::meet);
      goOn.accept(agreed.next());
      return;
    }
    new Sweep(context, keys, piece, members)
        .page(
            from,
            page -> {
              if (page == null) {
                done.accept(false);
                return;
              }
              page.nominees(Rounds.all(members))
                  .forEach(key -> context.report(Event.REPAIR, key.point()));
              page.records().forEach(this::meet);
              goOn.accept(page.next());
            });
  }

  private void meet(KeyRecord record) {
    if (record.isTombstone() || record.isExpired(context.wallMillis())) {
      tombstones.add(record.key());
    } else {
      context.backlog().noteMortal(piece.range(), record);
    }
  }

  private void afterPage(@Nullable Key next) {
    if (members.size() < piece.group().members().size()) {
      // The pass for the silent member, or for the move that replaces it, will meet them again.
      tombstones.clear();
    }
    if (tombstones.isEmpty()
        || (next != null && tombstones.size() < context.settings().pageRecords())) {
      resume(piece, next);
      return;
    }
    new Purge(context, keys, piece, after -> resume(after, next)).start(List.copyOf(tombstones));
    tombstones.clear();
  }
}
