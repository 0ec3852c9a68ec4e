package chord.ycsb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.ByteArrayDataInput;
import com.google.common.io.ByteArrayDataOutput;
import com.google.common.io.ByteStreams;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.Vector;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;
import site.ycsb.workloads.CoreWorkload;

/**
 * YCSB's operations on a key-value store. A record is one value with all its fields, under the key
 * {@code ycsb/TABLE/KEY}.
 *
 * <p>An update of some fields reads the record and writes it back with no condition. So of two
 * updates that overlap, one can undo the other.
 */
public abstract class RecordDb extends DB {
  protected abstract RecordStore store();

  /** The status of an operation whose call to the store threw this. */
  protected abstract Status failed(RuntimeException failure);

  @Override
  public Status read(
      String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
    return attempt(
        () -> {
          Optional<byte[]> found = store().get(keyOf(table, key));
          found.ifPresent(record -> result.putAll(decode(record, fields)));
          return found.isPresent() ? Status.OK : Status.NOT_FOUND;
        });
  }

  @Override
  @SuppressWarnings({"JdkObsolete", "NonApiType"}) // the types are YCSB's
  public Status scan(
      String table,
      String start,
      int count,
      @Nullable Set<String> fields,
      Vector<HashMap<String, ByteIterator>> result) {
    return attempt(
        () -> {
          for (byte[] record : store().scan(keyOf(table, ""), keyOf(table, start), count)) {
            result.add(new HashMap<>(decode(record, fields)));
          }
          return Status.OK;
        });
  }

  @Override
  public Status update(String table, String key, Map<String, ByteIterator> values) {
    Map<String, ByteIterator> record = new HashMap<>();
    boolean whole =
        Boolean.parseBoolean(getProperties().getProperty(CoreWorkload.WRITE_ALL_FIELDS_PROPERTY));
    Status read = whole ? Status.OK : read(table, key, null, record);
    if (!read.isOk()) {
      return read;
    }
    record.putAll(values);
    return write(() -> store().put(keyOf(table, key), encode(record)));
  }

  @Override
  public Status insert(String table, String key, Map<String, ByteIterator> values) {
    return write(() -> store().insert(keyOf(table, key), encode(values)));
  }

  @Override
  public Status delete(String table, String key) {
    return write(() -> store().delete(keyOf(table, key)));
  }

  private Status write(Runnable call) {
    return attempt(
        () -> {
          call.run();
          return Status.OK;
        });
  }

  private Status attempt(Supplier<Status> operation) {
    try {
      return operation.get();
    } catch (RuntimeException e) {
      return failed(e);
    }
  }

  private static byte[] keyOf(String table, String key) {
    return ("ycsb/" + table + "/" + key).getBytes(UTF_8);
  }

  private static byte[] encode(Map<String, ByteIterator> fields) {
    ByteArrayDataOutput out = ByteStreams.newDataOutput();
    out.writeInt(fields.size());
    fields.forEach(
        (name, field) -> {
          byte[] value = field.toArray();
          out.writeUTF(name);
          out.writeInt(value.length);
          out.write(value);
        });
    return out.toByteArray();
  }

  /** YCSB asks for all fields with null. */
  private static Map<String, ByteIterator> decode(byte[] record, @Nullable Set<String> wanted) {
    Map<String, ByteIterator> fields = new HashMap<>();
    ByteArrayDataInput in = ByteStreams.newDataInput(record);
    for (int left = in.readInt(); left > 0; left--) {
      String name = in.readUTF();
      byte[] value = new byte[in.readInt()];
      in.readFully(value);
      if (wanted == null || wanted.contains(name)) {
        fields.put(name, new ByteArrayByteIterator(value));
      }
    }
    return fields;
  }
}
