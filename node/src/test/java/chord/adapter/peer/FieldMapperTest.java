package chord.adapter.peer;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import chord.core.clock.ClockMessage;
import chord.core.ring.state.RingMessage;
import chord.proto.peer.v1.ClockProto;
import chord.proto.peer.v1.RingProto;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class FieldMapperTest {
  private final FieldMapper<RingMessage, RingProto.RingMessage> mapper =
      new FieldMapper<>(RingMessage.class, RingProto.RingMessage.getDefaultInstance());

  /** The proto of this name has other fields. */
  public record AskTime(boolean earliest, boolean latest) {}

  @Test
  void recordWithoutItsFieldFailsWhenTheMapperIsMade() {
    assertThatIllegalStateException()
        .isThrownBy(
            () -> new FieldMapper<>(ClockMessage.class, RingProto.RingMessage.getDefaultInstance()))
        .withMessageStartingWith("RingMessage has no field for");
  }

  @Test
  void componentWithoutItsFieldFailsAtItsFirstUse() {
    var clock = new FieldMapper<>(AskTime.class, ClockProto.ClockMessage.getDefaultInstance());

    assertThatIllegalStateException()
        .isThrownBy(() -> clock.encode(new AskTime(true, true)))
        .withMessageContaining("ask_time does not have the fields of");
  }

  @Test
  void unknownKindIsRefused() {
    assertRefused(RingMessage.Absent.class, out -> out.clearKind(), "unknown kind of RingMessage");
  }

  @Test
  void unknownConstantIsRefused() {
    assertRefused(
        RingMessage.Next.class,
        out -> out.getNextBuilder().setPhaseValue(99),
        "unknown kind of phase");
  }

  @Test
  void absentComponentIsRefusedUnlessNullable() {
    assertRefused(
        RingMessage.Next.class, out -> out.getNextBuilder().clearAt(), "a message has no at");
  }

  @Test
  void unsignedNumberPastTheHighestIntIsRefused() {
    assertRefused(
        RingMessage.Routed.class,
        out -> out.getRoutedBuilder().getResultBuilder().setFailed(-1),
        "failed out of range");
  }

  @Test
  void refusalByTheRecordIsPassedOn() {
    assertRefused(
        RingMessage.Owner.class,
        out -> out.getOwnerBuilder().clearSuccessors(),
        "a position has no successor");
  }

  private void assertRefused(
      Class<? extends RingMessage> kind,
      Consumer<RingProto.RingMessage.Builder> damage,
      String why) {
    var out = mapper.encode(new Samples(1).of(kind)).toBuilder();
    damage.accept(out);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> mapper.decode(out.build()))
        .withMessage(why);
  }
}
