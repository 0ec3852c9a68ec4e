package chord.client;

import static org.assertj.core.api.Assertions.assertThat;

import chord.adapter.grpc.codec.ItemCodec;
import chord.core.table.format.Collation;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.Partitioning;
import chord.proto.v1.PutItemRequest;
import com.google.protobuf.ByteString;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** It is in this module because only here are both the client's encoding and the core's known. */
class ItemRoutingTest {
  private static final ByteString PREFIX = ByteString.copyFromUtf8("keyspace");

  static Stream<AttributeValue> values() {
    Stream<AttributeValue> numbers =
        Stream.of("0", "-0.0", "7", "-7", "10", "123", "1.50", "-0.0012", "9e125", "1E-130")
            .map(numeral -> AttributeValue.newBuilder().setNumberValue(numeral).build());
    return Stream.concat(
        numbers, Stream.of("ada", "a\0b", "\u00e9", new byte[] {0, -1, 0}).map(Items::value));
  }

  @ParameterizedTest
  @MethodSource("values")
  void itemIsRoutedByTheNameThatNodesGiveItsPartition(AttributeValue value) {
    ItemRouting routing = new ItemRouting();
    routing.learn(
        Partitioning.newBuilder().setTable("t").setAttribute("k").setPrefix(PREFIX).build());
    PutItemRequest put = PutItemRequest.newBuilder().setTable("t").putItem("k", value).build();

    byte[] stored = Collation.of(ItemCodec.item(put.getItemMap()).get("k")).unwrap();
    assertThat(routing.put.key().apply(put)).isEqualTo(PREFIX.concat(ByteString.copyFrom(stored)));
  }
}
