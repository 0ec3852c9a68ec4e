package chord.cli;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import chord.proto.HostPort;
import chord.proto.Limits;
import chord.proto.Refusal;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.Entry;
import chord.proto.v1.GetRequest;
import chord.proto.v1.KeyValueGrpc;
import chord.proto.v1.PutRequest;
import chord.proto.v1.ScanRequest;
import chord.server.ChordServer;
import com.google.protobuf.ByteString;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.util.List;
import java.util.Random;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class KeysIT extends RingFixture {
  @Test
  void everyCommandWorksThroughAnyPeerOverIpv6() throws IOException {
    assumeTrue(NetworkInterface.getByInetAddress(InetAddress.getAllByName("::1")[0]) != null);
    HostPort a = start("a", new HostPort("::1", 0)).address();
    HostPort b = start("b", new HostPort("::1", 0), a).address();
    awaitHealthy(b, 2);

    chord("put", "ключ", "one", "--if-absent", "--peer", a.toString()).out();
    String version = chord("put", "ключ", "two", "--json").out().replaceAll("\\D", "");
    chord("put", "ключ", "lost", "--if-absent").failsWith(3, "condition");
    chord("put", "ключ", "three", "--if-version", version).out();
    chord("delete", "ключ", "--if-version", version).failsWith(3, "condition");
    assertThat(chord("get", "ключ").out()).isEqualTo("three");
    chord("delete", "ключ").out();
    chord("get", "ключ").failsWith(1, "not found");
    for (String mode : List.of("recursive", "iterative")) {
      assertThat(chord("lookup", "abc", "--mode", mode).out())
          .contains("a9993e364706816aba3e25717850c26c9cd0d89d", a.toString(), b.toString());
    }
    assertThat(chord("status").out()).contains(a.toString(), b.toString());
  }

  @Test
  void listPrintsKeysInTheOrderOfTheirBytesAndOddOnesSafely() {
    ring(1);
    pipe(lines(1200), "import").out();
    chord("put", "odd\n\\é", "v").out();
    chord("put", "--base64", "b2Rk/w==", "").out();

    assertThat(chord("list", "--prefix", "k").out().lines().toList()).hasSize(1200).isSorted();
    assertThat(chord("list", "--limit", "3").out()).isEqualTo("k0\nk1\nk10\n");
    assertThat(chord("list", "--count").out()).isEqualTo("1202\n");
    assertThat(chord("list", "--count", "--limit", "1001", "--json").out())
        .isEqualTo("{\"count\":1001}\n");
    assertThat(chord("list", "--prefix", "odd").out()).isEqualTo("odd\\x0a\\\\é\nodd\\xff\n");
    assertThat(chord("list", "--base64", "--prefix", "b2Rk", "--json").out())
        .isEqualTo("{\"key\":\"odd\\n\\\\é\"}\n{\"key_base64\":\"b2Rk/w==\"}\n");
    assertThat(chord("list", "--prefix", "none").out()).isEmpty();
    chord("list", "--limit", "0").failsWith(2, "at least 1");
    chord("list", "--prefix", "p".repeat(1025)).failsWith(2, "1,024");
  }

  @Test
  void largestAndEmptyValuesSurviveAMoveAndAnExportToAnotherRing() {
    HostPort first = ring(1).get(0).address();
    byte[] large = new byte[Limits.MAX_VALUE_BYTES];
    new Random(1).nextBytes(large);
    List<String> keys = List.of("a", "b", "c".repeat(Limits.MAX_KEY_BYTES));
    keys.forEach(key -> pipe(large, "put", key).out());
    chord("put", "empty", "").out();
    pipe(lines(2000) + "{\"key\":\"m\",\"value\":\"\",\"flags\":7}", "import").out();
    awaitHealthy(start("second", ANY_PORT, first).address(), 2);

    String exported = chord("export").out();
    awaitHealthy(start("other", ANY_PORT).address(), 1);
    pipe(exported, "import").out();

    assertThat(exported.lines().count()).isEqualTo(2005);
    assertThat(chord("export").out().equals(exported)).isTrue();
    keys.forEach(key -> assertThat(chord("get", key).bytes().toByteArray()).isEqualTo(large));
    assertThat(chord("get", "empty").out()).isEmpty();
    assertThat(chord("export", "--prefix", "m").out()).hasLineCount(1).contains("\"flags\":7");
  }

  @Test
  void plainGrpcClientGetsClearRefusalsAndOrderedBatches() {
    HostPort seed = freeAddress();
    ChordServer node = start("a", ANY_PORT, seed);
    ManagedChannel channel =
        Grpc.newChannelBuilder(node.address().toString(), InsecureChannelCredentials.create())
            .build();
    try {
      var keys = KeyValueGrpc.newBlockingStub(channel);
      var health = HealthGrpc.newBlockingStub(channel);
      HealthCheckRequest check = HealthCheckRequest.getDefaultInstance();
      ByteString k = copyFromUtf8("k");
      PutRequest put = PutRequest.newBuilder().setKey(k).build();
      assertThat(health.check(check).getStatus()).isEqualTo(ServingStatus.NOT_SERVING);
      assertRefused(Status.UNAVAILABLE, () -> keys.put(put));
      start("seed", seed);
      awaitHealthy(seed, 2);
      assertThat(health.check(check).getStatus()).isEqualTo(ServingStatus.SERVING);

      Status invalid = Status.INVALID_ARGUMENT;
      ByteString tooLarge = ByteString.copyFrom(new byte[Limits.MAX_VALUE_BYTES + 1]);
      assertRefused(invalid, () -> keys.put(put.toBuilder().clearKey().build()));
      assertRefused(invalid, () -> keys.put(put.toBuilder().setValue(tooLarge).build()));
      assertRefused(invalid, () -> keys.put(put.toBuilder().setOriginValue(999).build()));
      assertRefused(invalid, () -> keys.scan(ScanRequest.newBuilder().setCursor(k).build()));

      BatchPutRequest.Builder batch = BatchPutRequest.newBuilder();
      assertThat(keys.batchPut(batch.build()).getResultsList()).isEmpty();
      for (int i = 1; i <= 100; i++) {
        batch.addEntries(Entry.newBuilder().setKey(k).setValue(copyFromUtf8("v" + i)));
      }
      assertThat(keys.batchPut(batch.build()).getResultsList())
          .hasSize(100)
          .allMatch(result -> result.hasVersion());
      assertThat(keys.get(GetRequest.newBuilder().setKey(k).build()).getValue().toStringUtf8())
          .isEqualTo("v100");
    } finally {
      channel.shutdownNow();
    }
  }

  private static void assertRefused(Status status, ThrowingCallable call) {
    assertThatThrownBy(call)
        .matches(e -> Status.fromThrowable(e).getCode() == status.getCode())
        .matches(e -> Refusal.isMarked(Status.trailersFromThrowable(e)));
  }
}
