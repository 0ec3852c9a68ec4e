package chord.core.replication.leader;

import chord.core.id.Peer;
import chord.core.port.Message;
import chord.core.replication.Group;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import chord.core.replication.OwnerMessage.Bounce;
import chord.core.replication.ReplicaMessage.Held;
import chord.core.replication.ReplicaMessage.Peek;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Takes the newest record from whichever copies answer. It needs no quorum and no leader. */
final class EventualRead {
  private EventualRead() {}

  static void run(Context context, Group group, Key key, Consumer<Message> reply) {
    List<Peer> members = group.old();
    Predicate<List<Peer>> allWithinReach =
        answered -> !answered.isEmpty() && Group.areAllAmong(context.answering(members), answered);
    context
        .rounds()
        .ask(
            new Tally(members, allWithinReach),
            new Peek(key),
            Held.class,
            tally -> {
              Newest newest = new Newest();
              tally.forEach(Held.class, (peer, held) -> newest.add(peer, held.record(), true));
              KeyRecord record = newest.record();
              boolean live = record != null && !record.isExpired(context.wallMillis());
              reply.accept(
                  tally.accepted().isEmpty()
                      ? new Bounce(null, context.missing(group))
                      : Outcome.of(live ? record : null));
            });
  }
}
