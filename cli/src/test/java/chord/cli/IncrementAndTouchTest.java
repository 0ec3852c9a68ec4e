package chord.cli;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.proto.v1.IncrementRequest;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.TouchRequest;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class IncrementAndTouchTest extends TableFixture {
  @Test
  void incrPrintsTheSumAndTakesANegativeAmount() {
    assertThat(chord("incr", name).out().strip()).isEqualTo("1");
    assertThat(chord("incr", name, "-5").out().strip()).isEqualTo("-4");
    assertThat(chord("incr", name, "+10", "--json").out()).contains(json("'value':'6'"), "version");
    assertThat(chord("get", name).out()).isEqualTo("6");
  }

  @Test
  void incrThatCannotBeMadeChangesNothing() {
    chord("put", name, "text").out();
    chord("incr", name).failsWith(2, "not a signed 64-bit decimal number");
    chord("put", name, "1").out();
    chord("incr", name, "9223372036854775807").failsWith(2, "overflow");
    chord("incr", name, "9223372036854775808").failsWith(2, "not a whole number");
    chord("incr", name, "-1.5").failsWith(2, "not a whole number");
    chord("incr", name, "--ttl", "0s").failsWith(2, "1 ms to 100 years");
    assertThat(chord("get", name).out()).isEqualTo("1");
  }

  @Test
  void ttlOfIncrAppliesOnlyToAKeyThatItCreates() {
    assertThat(chord("incr", name, "--ttl", "1h", "--json").out()).contains("expires_at");
    chord("touch", name, "--permanent").out();
    assertThat(chord("incr", name, "--ttl", "1h", "--json").out()).doesNotContain("expires_at");
  }

  @Test
  void touchKeepsTheVersionAndMayRequireIt() {
    chord("touch", name, "--ttl", "1h").failsWith(1, "not found");
    String version = chord("put", name, "v").out().strip();
    chord("touch", name).failsWith(2, "--ttl TIME or --permanent");
    chord("touch", name, "--ttl", "1h", "--permanent").failsWith(2, "--ttl TIME or --permanent");
    chord("touch", name, "--ttl", "1ms", "--if-version", "1").failsWith(3, "condition");
    assertThat(chord("touch", name, "--ttl", "1h", "--json").out()).contains(version, "expires_at");

    chord("touch", name, "--ttl", "50ms", "--if-version", version).out();
    await().until(() -> chord("get", name).exit() == 1);
  }

  @Test
  void incrementsInFlightTogetherEachGetTheirOwnSum() {
    IncrementRequest one =
        IncrementRequest.newBuilder().setKey(copyFromUtf8(name)).setBy(1).build();
    try (ChordClient client = ChordClient.connect(node.address().toString())) {
      var calls = LongStream.range(0, 200).mapToObj(i -> client.async().increment(one)).toList();

      assertThat(calls.stream().map(call -> call.join().orThrow().getValue()))
          .containsExactlyInAnyOrderElementsOf(LongStream.rangeClosed(1, 200).boxed().toList());
    }
  }

  @Test
  void unaryCallsWorkAndATouchMustSayWhenTheKeyExpires() {
    ManagedChannel channel =
        Grpc.newChannelBuilder(node.address().toString(), InsecureChannelCredentials.create())
            .build();
    try {
      var keys = KeyValueGrpc.newBlockingStub(channel);
      var sum =
          keys.increment(
              IncrementRequest.newBuilder().setKey(copyFromUtf8(name)).setBy(-7).build());
      TouchRequest.Builder touch = TouchRequest.newBuilder().setKey(copyFromUtf8(name));

      assertThat(sum.getValue()).isEqualTo(-7);
      assertThatThrownBy(() -> keys.touch(touch.build())).hasMessageContaining("INVALID_ARGUMENT");
      assertThatThrownBy(() -> keys.touch(touch.setPermanent(false).build()))
          .hasMessageContaining("INVALID_ARGUMENT");
      assertThat(keys.touch(touch.setTtlMillis(60_000).build()).getVersion())
          .isEqualTo(sum.getVersion());
    } finally {
      channel.shutdownNow();
    }
  }
}
