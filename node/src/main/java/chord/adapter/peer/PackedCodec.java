package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.adapter.peer.Codecs.unpack;
import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * Writes and confirmations. They are most of what a busy ring sends, and nested messages are costly
 * to parse, so each is packed into one field.
 */
final class PackedCodec {
  private static final int TERM_BYTES = 20;
  private static final int RUN_BYTES = 2 * Point.BYTES + TERM_BYTES;

  /** Bounds the heap that a message can take. A leader sends far fewer. */
  private static final int MOST_ENTRIES = 1 << 16;

  /** A larger record is shared, since each replica would get a copy of its own. */
  private static final int MOST_COPIED = 8 << 10;

  private PackedCodec() {}

  static ByteString encode(Write write) {
    int copied = 0;
    for (Write.Entry entry : write.entries()) {
      byte[] rest = entry.stored().bytes();
      copied += TERM_BYTES + RecordCodec.headBytes(entry.stored());
      copied += rest.length <= MOST_COPIED ? rest.length : 0;
    }
    ByteBuffer out = ByteBuffer.allocate(copied);
    ByteString packed = ByteString.EMPTY;
    int from = 0;
    for (Write.Entry entry : write.entries()) {
      byte[] rest = entry.stored().bytes();
      write(out, entry.term());
      RecordCodec.writeHead(out, entry.stored());
      if (rest.length <= MOST_COPIED) {
        out.put(rest);
      } else {
        packed = packed.concat(unsafeWrap(out.array(), from, out.position() - from));
        packed = packed.concat(unsafeWrap(rest));
        from = out.position();
      }
    }
    return packed.concat(unsafeWrap(out.array(), from, copied - from));
  }

  static Write decodeWrite(ByteString packed) {
    return new Write(entries(packed, in -> new Write.Entry(term(in), RecordCodec.read(in))));
  }

  static ByteString encode(Confirm confirm) {
    ByteBuffer out = ByteBuffer.allocate(RUN_BYTES * confirm.terms().size());
    for (Run<Term> run : confirm.terms()) {
      run.range().first().write(out);
      run.range().last().write(out);
      write(out, run.value());
    }
    return unsafeWrap(out.array());
  }

  static Confirm decodeConfirm(ByteString packed) {
    return new Confirm(
        entries(packed, in -> new Run<>(new Range(Point.read(in), Point.read(in)), term(in))));
  }

  private static <T> List<T> entries(ByteString packed, Function<ByteBuffer, T> read) {
    return unpack(
        packed,
        in -> {
          List<T> entries = new ArrayList<>();
          while (in.hasRemaining()) {
            require(entries.size() < MOST_ENTRIES, "a list is too long");
            entries.add(read.apply(in));
          }
          return entries;
        });
  }

  private static void write(ByteBuffer out, Term term) {
    out.putInt(term.ballot().number()).putLong(term.ballot().token()).putLong(term.step());
  }

  private static Term term(ByteBuffer in) {
    return GroupCodec.term(in.getInt(), in.getLong(), in.getLong());
  }
}
