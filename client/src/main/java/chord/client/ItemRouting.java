package chord.client;

import chord.client.ClientRequest.Piped;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.DeleteItemRequest;
import chord.proto.v1.DeleteResponse;
import chord.proto.v1.GetItemRequest;
import chord.proto.v1.Partitioning;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.PutResponse;
import chord.proto.v1.StoredItem;
import com.google.protobuf.ByteString;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;

/**
 * How requests for single items travel in a pipeline. Answers tell how each table is partitioned,
 * and from then on its items go to their owners. A wrong key costs one extra hop.
 */
final class ItemRouting {
  private static final int MAX_TABLES = 4096;

  /** A node refuses a longer numeral, and it would be slow to convert. */
  private static final int LONGEST_NUMERAL = 256;

  private static final int NEGATIVE = 0x10;
  private static final int ZERO = 0x11;
  private static final int POSITIVE = 0x12;
  private static final int TEXT = 0x20;
  private static final int BINARY = 0x30;
  private static final int EXPONENT_BIAS = 130;

  final Piped<GetItemRequest, StoredItem> get =
      new Piped<>(
          request -> key(request.getTable(), attribute -> request.getKey().getPartition()),
          (to, request) -> to.setGetItem(request.toByteString()),
          answer -> StoredItem.parseFrom(answer.getGetItem()));
  final Piped<PutItemRequest, PutResponse> put =
      new Piped<>(
          request ->
              key(
                  request.getTable(),
                  attribute ->
                      request.getItemOrDefault(attribute, AttributeValue.getDefaultInstance())),
          (to, request) -> to.setPutItem(request.toByteString()),
          answer -> answer.getPut());
  final Piped<DeleteItemRequest, DeleteResponse> delete =
      new Piped<>(
          request -> key(request.getTable(), attribute -> request.getKey().getPartition()),
          (to, request) -> to.setDeleteItem(request.toByteString()),
          answer -> answer.getDelete());

  private final Map<String, Partitioning> tables = new HashMap<>();

  void learn(Partitioning table) {
    if (tables.size() >= MAX_TABLES) {
      tables.clear();
    }
    tables.put(table.getTable(), table);
  }

  /** The bytes whose hash is the item's place on the ring. Any will do for an unknown table. */
  private ByteString key(String table, Function<String, AttributeValue> partition) {
    Partitioning known = tables.get(table);
    return known == null
        ? ByteString.EMPTY
        : known.getPrefix().concat(stored(partition.apply(known.getAttribute())));
  }

  /** A key value as nodes store it. */
  private static ByteString stored(AttributeValue value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    if (value.hasNumberValue()) {
      writeNumber(out, value.getNumberValue());
    } else if (value.hasBinaryValue()) {
      writeBytes(out, BINARY, value.getBinaryValue());
    } else {
      writeBytes(out, TEXT, ByteString.copyFromUtf8(value.getStringValue()));
    }
    return ByteString.copyFrom(out.toByteArray());
  }

  private static void writeBytes(ByteArrayOutputStream out, int tag, ByteString bytes) {
    out.write(tag);
    for (byte next : bytes.toByteArray()) {
      out.write(next);
      if (next == 0) {
        out.write(0xff);
      }
    }
    out.write(0);
    out.write(1);
  }

  private static void writeNumber(ByteArrayOutputStream out, String numeral) {
    BigDecimal number = parse(numeral);
    if (number.signum() == 0) {
      out.write(ZERO);
      return;
    }
    int flip = number.signum() < 0 ? 0xff : 0;
    out.write(number.signum() < 0 ? NEGATIVE : POSITIVE);
    out.write((number.precision() - number.scale() - 1 + EXPONENT_BIAS) ^ flip);
    String digits = number.unscaledValue().abs() + "0";
    for (int at = 2; at <= digits.length(); at += 2) {
      out.write((Integer.parseInt(digits, at - 2, at, 10) + 1) ^ flip);
    }
    out.write(flip);
  }

  /** Zero for what is no number: whichever node gets the request says so. */
  private static BigDecimal parse(String numeral) {
    try {
      return numeral.length() > LONGEST_NUMERAL
          ? BigDecimal.ZERO
          : new BigDecimal(numeral).stripTrailingZeros();
    } catch (NumberFormatException | ArithmeticException notANumber) {
      return BigDecimal.ZERO;
    }
  }
}
