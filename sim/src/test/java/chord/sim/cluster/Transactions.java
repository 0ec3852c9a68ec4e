package chord.sim.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.port.Message;
import chord.core.replication.Command;
import chord.core.replication.CommandOutcome;
import chord.core.replication.Condition;
import chord.core.replication.Edit;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.OwnerMessage.Forward;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Value;
import chord.core.transaction.Operation;
import chord.core.transaction.Transaction;
import chord.core.transaction.TransactionOutcome;
import java.util.List;

/** Short ways to write transactions of plain keys, and to pick out their messages. */
final class Transactions {
  private Transactions() {}

  static Transaction together(Operation... operations) {
    return new Transaction(List.of(operations), null);
  }

  static Transaction withToken(String token, Operation... operations) {
    Bytes fingerprint =
        Bytes.utf8(Point.hash(Bytes.utf8(List.of(operations).toString()).unwrap()).toHex());
    return new Transaction(
        List.of(operations), new Transaction.Token(Bytes.utf8(token), fingerprint));
  }

  static Operation put(String key, String value) {
    return new Operation.WriteKey(TestRing.key(key), Value.of(Bytes.utf8(value)), Condition.ALWAYS);
  }

  static Operation add(String key, long amount) {
    return new Operation.EditKey(TestRing.key(key), new Edit.Add(amount), Condition.ALWAYS);
  }

  static Operation get(String key) {
    return new Operation.ReadKey(TestRing.key(key), Condition.ALWAYS, true);
  }

  /** Whether the message forwards a command of this kind, for this key or with none for any. */
  static boolean forwards(Class<? extends Command> kind, Message message, String name) {
    return message instanceof Forward forward
        && kind.isInstance(forward.command())
        && (name == null || forward.command().key().equals(TestRing.key(name)));
  }

  static boolean writesADecision(Message message) {
    return !decisionsIn(message).isEmpty();
  }

  static List<KeyRecord> decisionsIn(Message message) {
    return message instanceof Write write
        ? write.entries().stream()
            .map(Write.Entry::record)
            .filter(record -> record.key().space() == Key.DECISIONS)
            .toList()
        : List.of();
  }

  /** The values in the results of a transaction that must have committed. */
  static List<String> values(CommandOutcome outcome) {
    assertThat(outcome).isInstanceOf(TransactionOutcome.Committed.class);
    return ((TransactionOutcome.Committed) outcome)
        .results().stream()
            .map(result -> result.value() == null ? null : result.value().bytes().toString())
            .toList();
  }
}
