package chord.sim.chaos.fault;

import chord.core.id.NodeId;
import chord.core.port.Envelope;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.OwnerMessage.NotLeader;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Value;
import chord.core.table.Expectation;
import chord.core.table.leader.TableCommand;
import chord.core.transaction.TransactionCommand.Prepare;
import chord.core.transaction.TransactionCommand.Resolve;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The two ways to break two-phase commit: an intent that is not kept, or not waited for. */
final class IgnoredIntents {
  private record Call(NodeId caller, long id) {}

  /** The last record that was sent to a replica, for each key. */
  private final Map<Key, KeyRecord> records = new HashMap<>();

  /** The commands whose answers are to be forged. */
  private final Map<Call, Command> tampered = new HashMap<>();

  /**
   * A blind write to a key with an intent reaches the leader as an order to drop that intent. Its
   * sender is told to try again, and then finds the way clear.
   */
  Message overwrite(Envelope envelope) {
    Message message = watch(envelope);
    if (envelope.isReply()) {
      return answered(envelope) == null ? message : new NotLeader(envelope.from(), List.of());
    }
    if (message instanceof Forward forward && isBlindWrite(forward.command())) {
      Command write = forward.command();
      KeyRecord record = records.get(write.key());
      if (record != null && record.intent() != null) {
        records.remove(write.key());
        tampered.put(new Call(envelope.from().id(), envelope.call()), write);
        return new Forward(
            new Resolve(write.key(), record.intent().attempt(), false), forward.limit());
      }
    }
    return message;
  }

  /**
   * The prepare of a plain key that met another intent seems acknowledged. The version that it
   * reports is that record's stamp, which is in the right order and which no write has.
   */
  Message commitEarly(Envelope envelope) {
    Message message = watch(envelope);
    if (message instanceof Forward forward && forward.command() instanceof Prepare prepare) {
      tampered.put(new Call(envelope.from().id(), envelope.call()), prepare.command());
    }
    Command command = envelope.isReply() ? answered(envelope) : null;
    KeyRecord record = command == null ? null : records.get(command.key());
    if (record == null || !(message instanceof CommandOutcome.Conflict)) {
      return message;
    }
    if (command instanceof Command.Modify modify && modify.edit() instanceof Edit.Add add) {
      Value sum = record.value() == null ? add.initial() : add.applyTo(record.value());
      return new CommandOutcome.Edited(sum, record.stamp(), Value.FOREVER);
    }
    return command instanceof Command.Update ? new CommandOutcome.Written(record.stamp()) : message;
  }

  private static boolean isBlindWrite(Command command) {
    return (command instanceof Command.Update update && update.condition().equals(Condition.ALWAYS))
        || (command instanceof TableCommand.WriteItem write
            && write.update() == null
            && write.expectation().equals(Expectation.NONE));
  }

  private Message watch(Envelope envelope) {
    if (envelope.message() instanceof Write write) {
      write.entries().forEach(entry -> records.put(entry.record().key(), entry.record()));
    }
    return envelope.message();
  }

  private @Nullable Command answered(Envelope reply) {
    return reply.to() == null ? null : tampered.remove(new Call(reply.to(), reply.call()));
  }
}
