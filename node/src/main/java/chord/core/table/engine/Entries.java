package chord.core.table.engine;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.port.Message;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.Value;
import chord.core.replication.leader.KeyTurn;
import chord.core.replication.leader.Seam;
import chord.core.table.engine.TableAnswer.Noted;
import chord.core.table.engine.TableAnswer.Verdict;
import chord.core.table.engine.TableErrand.Doubt;
import chord.core.table.engine.TableErrand.Enter;
import chord.core.table.engine.TableErrand.Judge;
import chord.core.table.engine.TableErrand.Retract;
import chord.core.table.engine.TableErrand.Vouch;
import chord.core.table.format.Definition;
import chord.core.table.format.ItemFormat;
import chord.core.table.format.Keys;
import chord.core.table.format.Shelf;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The errands about one index entry. An entry's value is the name of its table. */
final class Entries {
  private final Seam seam;
  private final Definitions definitions;
  private final Doubts doubts;

  Entries(Seam seam, Definitions definitions, Doubts doubts) {
    this.seam = seam;
    this.definitions = definitions;
    this.doubts = doubts;
  }

  void enter(Enter enter, Consumer<Message> reply) {
    Key key = enter.key();
    Predicate<Definition> keeps = known -> known.keeps(Keys.shelfOf(key));
    Consumer<KeyTurn> work =
        turn -> {
          // The index may have been reclaimed here while this waited for its turn.
          Definition present = definitions.forLeader(enter.table(), key.point());
          if (present == null || !keeps.test(present)) {
            turn.bounce();
            return;
          }
          turn.write(
              Value.of(Bytes.utf8(enter.table())),
              version -> {
                doubts.raise(key, version);
                turn.end(new Outcome.Written(version));
              });
        };
    definitions.require(
        enter.table(), key.point(), keeps, reply, known -> seam.withKey(key, reply, work));
  }

  void vouch(Vouch vouch, Consumer<Message> reply) {
    doubts.vouch(vouch.key(), vouch.version());
    reply.accept(new Noted());
  }

  void doubt(Doubt doubt, Consumer<Message> reply) {
    seam.withKey(
        doubt.key(),
        reply,
        turn ->
            turn.settle(
                record -> {
                  if (record != null && !record.isTombstone()) {
                    doubts.raise(doubt.key(), null);
                  }
                  turn.end(Outcome.of(record));
                }));
  }

  void retract(Retract retract, Consumer<Message> reply) {
    seam.withKey(
        retract.key(),
        reply,
        turn ->
            turn.settle(
                record -> {
                  if (Outcome.of(record) instanceof Outcome.Found found
                      && found.version().equals(retract.version())) {
                    turn.write(
                        null,
                        version -> {
                          doubts.drop(retract.key());
                          turn.end(new Noted());
                        });
                  } else {
                    turn.end(new Noted());
                  }
                }));
  }

  /** This one is served by the item's leader, behind any write of the item that is under way. */
  void judge(Judge judge, Consumer<Message> reply) {
    long id = Keys.shelfOf(judge.entry());
    definitions.require(
        judge.table(),
        judge.key().point(),
        known -> known.keeps(id),
        reply,
        known ->
            seam.withKey(
                judge.key(), reply, turn -> judge(turn, judge, requireNonNull(known.withId(id)))));
  }

  /**
   * A quorum can find an entry stale. Only all members can find it good, since a half-written
   * record on any of them could still surface and make it stale.
   */
  private static void judge(KeyTurn turn, Judge judge, Shelf index) {
    boolean everywhere = turn.isComplete();
    Consumer<@Nullable KeyRecord> decide =
        record -> {
          if (!judge.entry().equals(Keys.entry(index, judge.key(), ItemFormat.item(record)))) {
            turn.restamp(record, () -> turn.end(new Verdict(true)));
          } else {
            turn.end(everywhere ? new Verdict(false) : new Outcome.Unavailable("a copy is silent"));
          }
        };
    if (everywhere) {
      turn.settleEverywhere(decide);
    } else {
      turn.settle(decide);
    }
  }
}
