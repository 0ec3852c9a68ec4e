package chord.core.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.CurrentValue;
import chord.core.replication.Key;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/**
 * Pins the bytes of decisions. Stores in the field have them, so they change only with a migration.
 */
class DecisionFormatTest {
  private static final String SEVEN = "0000000000000007";

  @Test
  void commitHoldsItsAttemptItsKeysTheFingerprintAndTheResults() {
    Key key = new Key(Point.MAX, Key.PLAIN, Bytes.utf8("k"), Bytes.EMPTY);
    Value value = new Value(Bytes.utf8("v"), 2, 1, 3);
    List<Result> results =
        List.of(Result.ABSENT, new Result(new Stamp(7), null), new Result(new Stamp(7), value));
    String keys = "01" + "18" + "ff".repeat(20) + "00" + "0001" + "6b";
    String whole = "02" + SEVEN + "00000002" + "01" + "0000000000000003" + "0176";

    assertStored(
        new Decision(7, List.of(key), Bytes.utf8("f"), new Committed(results)),
        SEVEN + keys + "0166" + "00" + "03" + "00" + "01" + SEVEN + whole);
  }

  @Test
  void otherVerdictsNameTheirOperation() {
    String head = "0000000000000000" + "00" + "00";
    TableOutcome.Refused refusal = new TableOutcome.Refused(TableOutcome.Reason.INVALID, "m");

    assertStored(
        new Decision(
            0, List.of(), Bytes.EMPTY, new Failed(4, new CurrentValue.VersionOnly<>(new Stamp(7)))),
        head + "01" + "01" + "00000004" + "01" + SEVEN);
    assertStored(
        new Decision(0, List.of(), Bytes.EMPTY, new Invalid(Invalid.WHOLE, refusal)),
        head + "02" + "ffffffff" + "07" + "494e56414c4944" + "016d");
  }

  private static void assertStored(Decision decision, String hex) {
    Bytes stored = Bytes.wrap(HexFormat.of().parseHex(hex));
    assertThat(DecisionFormat.encode(decision)).isEqualTo(stored);
    assertThat(DecisionFormat.decision(Value.of(stored))).isEqualTo(decision);
  }
}
