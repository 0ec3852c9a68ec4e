package chord.core.transaction;

import static chord.core.table.format.Parsing.readBytes;
import static chord.core.table.format.Parsing.readCount;
import static chord.core.table.format.Parsing.readText;
import static chord.core.table.format.Parsing.require;
import static chord.core.table.format.Parsing.writeBytes;
import static chord.core.table.format.Parsing.writeCount;
import static chord.core.table.format.Parsing.writeFixed;
import static chord.core.table.format.Parsing.writeText;

import chord.core.id.Bytes;
import chord.core.replication.CurrentValue;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Value;
import chord.core.table.TableOutcome;
import chord.core.table.format.Parsing;
import chord.core.transaction.TransactionOutcome.Committed;
import chord.core.transaction.TransactionOutcome.Failed;
import chord.core.transaction.TransactionOutcome.Invalid;
import chord.core.transaction.TransactionOutcome.Result;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The stored bytes of a decision. Lengths and counts are varints. Decoding throws {@link
 * MalformedRecordException}.
 *
 * <pre>
 * decision  attempt:8 count (length key)... length fingerprint verdict
 * verdict   0 count result... | 1 count (operation:4 result)...
 *           | 2 operation:4 length reason length message
 * result    0 | 1 version:8 | 2 version:8 flags:4 origin:1 expiry:8 length value
 *           | 3 size:4 length oldItem result
 * </pre>
 */
public final class DecisionFormat {
  private static final int COMMITTED = 0;
  private static final int FAILED = 1;
  private static final int INVALID = 2;

  private static final int ABSENT = 0;
  private static final int VERSION_ONLY = 1;
  private static final int WHOLE = 2;
  private static final int WITH_OLD = 3;

  private DecisionFormat() {}

  static Bytes encode(Decision decision) {
    ByteArrayOutputStream out = new ByteArrayOutputStream(256);
    writeFixed(out, decision.attempt(), 8);
    writeCount(out, decision.keys().size());
    decision.keys().forEach(key -> writeBytes(out, key.toBytes()));
    writeBytes(out, decision.fingerprint().unwrap());
    writeVerdict(out, decision.verdict());
    return Bytes.wrap(out.toByteArray());
  }

  /** Verdicts travel between nodes in this form too. */
  public static Bytes encode(TransactionOutcome verdict) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    writeVerdict(out, verdict);
    return Bytes.wrap(out.toByteArray());
  }

  /** The decision in a record; null if there is no record, or it is a tombstone. */
  static @Nullable Decision decision(@Nullable KeyRecord record) {
    return record == null || record.value() == null ? null : decision(record.value());
  }

  static Decision decision(Value stored) {
    return Parsing.whole(
        stored.bytes(),
        in ->
            new Decision(
                in.getLong(),
                readList(in, each -> Key.read(ByteBuffer.wrap(readBytes(each)))),
                Bytes.wrap(readBytes(in)),
                readVerdict(in)));
  }

  public static TransactionOutcome verdict(Bytes bytes) {
    return Parsing.whole(bytes, DecisionFormat::readVerdict);
  }

  private static void writeVerdict(ByteArrayOutputStream out, TransactionOutcome verdict) {
    if (verdict instanceof Committed committed) {
      out.write(COMMITTED);
      writeCount(out, committed.results().size());
      committed.results().forEach(result -> writeResult(out, result));
    } else if (verdict instanceof Failed failed) {
      out.write(FAILED);
      writeCount(out, failed.all().size());
      for (Failed each : failed.all()) {
        writeFixed(out, each.operation(), 4);
        writeResult(out, asResult(each.present()));
      }
    } else {
      Invalid invalid = (Invalid) verdict;
      out.write(INVALID);
      writeFixed(out, invalid.operation(), 4);
      writeText(out, invalid.refusal().reason().name());
      writeText(out, invalid.refusal().message());
    }
  }

  private static TransactionOutcome readVerdict(ByteBuffer in) {
    int kind = in.get();
    if (kind == COMMITTED) {
      return new Committed(readList(in, DecisionFormat::readResult));
    } else if (kind == FAILED) {
      List<Failed> all =
          readList(in, each -> new Failed(each.getInt(), asCurrent(readResult(each))));
      require(!all.isEmpty(), "no condition failed");
      return Failed.of(all);
    }
    require(kind == INVALID, "unknown kind of verdict");
    return new Invalid(
        in.getInt(),
        new TableOutcome.Refused(TableOutcome.Reason.valueOf(readText(in)), readText(in)));
  }

  private static void writeResult(ByteArrayOutputStream out, Result result) {
    if (result.old() != null || result.size() != 0) {
      out.write(WITH_OLD);
      writeFixed(out, result.size(), 4);
      writeBytes(out, Objects.requireNonNullElse(result.old(), Bytes.EMPTY).unwrap());
    }
    Value value = result.value();
    if (result.version() == null) {
      out.write(ABSENT);
      return;
    }
    out.write(value == null ? VERSION_ONLY : WHOLE);
    writeFixed(out, result.version().bits(), 8);
    if (value != null) {
      writeFixed(out, value.flags(), 4);
      out.write(value.origin());
      writeFixed(out, value.expiresAt(), 8);
      writeBytes(out, value.bytes().unwrap());
    }
  }

  private static Result readResult(ByteBuffer in) {
    int kind = in.get();
    if (kind != WITH_OLD) {
      return readState(kind, in);
    }
    int size = in.getInt();
    byte[] old = readBytes(in);
    Result state = readState(in.get(), in);
    return new Result(
        state.version(), state.value(), old.length == 0 ? null : Bytes.wrap(old), size);
  }

  private static Result readState(int kind, ByteBuffer in) {
    if (kind == ABSENT) {
      return Result.ABSENT;
    }
    Stamp version = new Stamp(in.getLong());
    if (kind == VERSION_ONLY) {
      return new Result(version, null);
    }
    require(kind == WHOLE, "unknown kind of result");
    int flags = in.getInt();
    int origin = Byte.toUnsignedInt(in.get());
    long expiresAt = in.getLong();
    return new Result(version, new Value(Bytes.wrap(readBytes(in)), flags, origin, expiresAt));
  }

  private static Result asResult(CurrentValue<Value> present) {
    if (present instanceof CurrentValue.Whole<Value> whole) {
      return new Result(whole.version(), whole.content());
    }
    return present instanceof CurrentValue.VersionOnly<Value> large
        ? new Result(large.version(), null)
        : Result.ABSENT;
  }

  private static CurrentValue<Value> asCurrent(Result result) {
    if (result.version() == null) {
      return new CurrentValue.Absent<>();
    }
    return result.value() == null
        ? new CurrentValue.VersionOnly<>(result.version())
        : new CurrentValue.Whole<>(result.value(), result.version());
  }

  private static <T> List<T> readList(ByteBuffer in, Function<ByteBuffer, T> element) {
    int count = readCount(in);
    require(count <= Transaction.MOST_OPERATIONS, "too many operations");
    List<T> list = new ArrayList<>(count);
    while (list.size() < count) {
      list.add(element.apply(in));
    }
    return list;
  }
}
