package chord.core.table.format;

import static java.util.Objects.requireNonNull;

import chord.core.id.Bytes;
import chord.core.replication.KeyRecord;
import chord.core.table.Attribute;
import chord.core.table.Item;
import chord.core.table.KeySchema;
import chord.core.table.TableLimits;
import java.io.ByteArrayOutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.zip.DataFormatException;
import java.util.zip.Deflater;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of items. Readers throw {@link MalformedRecordException} on anything else.
 *
 * <pre>
 * item    0 fields | 1 size:4 deflate(fields)
 * fields  count (length name value)...
 * value   0 null | 1 false | 2 true | 3 length utf8 | 4 length bytes
 *         | 5 scale:2 length unscaled | 6 count value... | 7 fields | 8 count value...
 * </pre>
 *
 * The last is a set. Lengths and counts are varints, low bits first.
 */
public final class ItemFormat {
  private static final byte PLAIN = 0;
  private static final byte DEFLATED = 1;

  private static final byte NULL = 0;
  private static final byte FALSE = 1;
  private static final byte TRUE = 2;
  private static final byte TEXT = 3;
  private static final byte BINARY = 4;
  private static final byte NUMBER = 5;
  private static final byte LIST = 6;
  private static final byte MAP = 7;
  private static final byte SET = 8;

  /** Below this, compressing costs more time than its few bytes are worth. */
  private static final int WORTH_DEFLATING = 512;

  private ItemFormat() {}

  /** The size of its stored form before compression. */
  public static int size(Item item) {
    return fields(item.attributes()).length;
  }

  /** The same, read from a stored item without decoding it. */
  public static int size(Bytes stored) {
    byte[] bytes = stored.unwrap();
    return bytes[0] == PLAIN ? bytes.length - 1 : ByteBuffer.wrap(bytes).getInt(1);
  }

  /** Compresses a large item if that saves an eighth. */
  public static Bytes encode(Item item) {
    byte[] fields = fields(item.attributes());
    if (fields.length >= WORTH_DEFLATING) {
      ByteBuffer out = ByteBuffer.allocate(fields.length - fields.length / 8);
      Deflater deflater = new Deflater(Deflater.BEST_SPEED, true);
      deflater.setInput(fields);
      deflater.finish();
      deflater.deflate(out.put(DEFLATED).putInt(fields.length));
      boolean fits = deflater.finished();
      deflater.end();
      if (fits) {
        return Bytes.wrap(Arrays.copyOf(out.array(), out.position()));
      }
    }
    return Bytes.wrap(ByteBuffer.allocate(1 + fields.length).put(PLAIN).put(fields).array());
  }

  public static Bytes encode(Attribute value) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    write(out, value);
    return Bytes.wrap(out.toByteArray());
  }

  public static Item item(Bytes stored) {
    return Parsing.whole(
        stored,
        in ->
            switch (in.get()) {
              case PLAIN -> new Item(readFields(in, 0));
              case DEFLATED -> new Item(Parsing.whole(inflate(in), all -> readFields(all, 0)));
              default -> throw new MalformedRecordException("unknown kind of item", null);
            });
  }

  /** Null for no record, or a tombstone. */
  public static @Nullable Item item(@Nullable KeyRecord record) {
    return record == null || record.value() == null ? null : item(record.value().bytes());
  }

  public static Attribute attribute(Bytes bytes) {
    return Parsing.whole(bytes, in -> read(in, 0));
  }

  private static byte[] fields(Map<String, Attribute> fields) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(128);
    writeFields(out, fields);
    return out.toByteArray();
  }

  private static void writeFields(ByteArrayOutputStream out, Map<String, Attribute> fields) {
    Parsing.writeCount(out, fields.size());
    fields.forEach(
        (name, value) -> {
          Parsing.writeText(out, name);
          write(out, value);
        });
  }

  private static void write(ByteArrayOutputStream out, Attribute value) {
    if (value instanceof Attribute.Text text) {
      out.write(TEXT);
      Parsing.writeText(out, text.value());
    } else if (value instanceof Attribute.Decimal number) {
      out.write(NUMBER);
      Parsing.writeFixed(out, number.value().scale(), Short.BYTES);
      Parsing.writeBytes(out, number.value().unscaledValue().toByteArray());
    } else if (value instanceof Attribute.Binary binary) {
      out.write(BINARY);
      Parsing.writeBytes(out, binary.value().unwrap());
    } else if (value instanceof Attribute.Bool bool) {
      out.write(bool.value() ? TRUE : FALSE);
    } else if (value instanceof Attribute.ListOf list) {
      out.write(LIST);
      writeAll(out, list.values());
    } else if (value instanceof Attribute.SetOf set) {
      out.write(SET);
      writeAll(out, set.members());
    } else if (value instanceof Attribute.MapOf map) {
      out.write(MAP);
      writeFields(out, map.values());
    } else {
      out.write(NULL);
    }
  }

  private static void writeAll(ByteArrayOutputStream out, List<Attribute> values) {
    Parsing.writeCount(out, values.size());
    values.forEach(value -> write(out, value));
  }

  private static Map<String, Attribute> readFields(ByteBuffer in, int depth) {
    Map<String, Attribute> fields = new LinkedHashMap<>();
    for (int left = Parsing.readCount(in); left > 0; left--) {
      fields.put(Parsing.readText(in), read(in, depth));
    }
    return fields;
  }

  private static Attribute read(ByteBuffer in, int depth) {
    Parsing.require(depth <= TableLimits.DEPTH, "a value is too deep");
    byte kind = in.get();
    return switch (kind) {
      case NULL -> new Attribute.Null();
      case FALSE -> new Attribute.Bool(false);
      case TRUE -> new Attribute.Bool(true);
      case LIST -> new Attribute.ListOf(readAll(in, depth + 1));
      case SET -> readSet(in);
      case MAP -> new Attribute.MapOf(readFields(in, depth + 1));
      default -> readMember(kind, in);
    };
  }

  private static List<Attribute> readAll(ByteBuffer in, int depth) {
    List<Attribute> values = new ArrayList<>();
    for (int left = Parsing.readCount(in); left > 0; left--) {
      values.add(read(in, depth));
    }
    return values;
  }

  private static Attribute.SetOf readSet(ByteBuffer in) {
    int count = Parsing.readCount(in);
    Parsing.require(count > 0, "a set is empty");
    List<Attribute> members = new ArrayList<>();
    while (members.size() < count) {
      members.add(readMember(in.get(), in));
    }
    return new Attribute.SetOf(requireNonNull(KeySchema.Type.of(members.get(0))), members);
  }

  /** Reads a value of one of the kinds that a set can hold. */
  private static Attribute readMember(byte kind, ByteBuffer in) {
    return switch (kind) {
      case TEXT -> new Attribute.Text(Parsing.readText(in));
      case BINARY -> new Attribute.Binary(Bytes.wrap(Parsing.readBytes(in)));
      case NUMBER -> readNumber(in);
      default -> throw new MalformedRecordException("unknown kind of attribute", null);
    };
  }

  private static Attribute.Decimal readNumber(ByteBuffer in) {
    int scale = in.getShort();
    byte[] unscaled = Parsing.readBytes(in);
    Parsing.require(unscaled.length <= TableLimits.DIGITS, "a number is too long");
    Attribute.Decimal number =
        new Attribute.Decimal(new BigDecimal(new BigInteger(unscaled), scale));
    Parsing.require(number.isWithinLimits(), "a number is out of range");
    return number;
  }

  private static Bytes inflate(ByteBuffer in) {
    int size = in.getInt();
    Parsing.require(size >= 0 && size <= TableLimits.STORED_ITEM_BYTES, "an item is too large");
    // The spare byte lets the inflater reach the end of its stream.
    byte[] fields = new byte[size + 1];
    Inflater inflater = new Inflater(true);
    try {
      inflater.setInput(in);
      Parsing.require(inflater.inflate(fields) == size && inflater.finished(), "an item is cut");
      return Bytes.wrap(Arrays.copyOf(fields, size));
    } catch (DataFormatException e) {
      throw new MalformedRecordException("an item is damaged", e);
    } finally {
      inflater.end();
    }
  }
}
