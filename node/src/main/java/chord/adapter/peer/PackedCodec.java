package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.core.replication.replica.StoreFormat.take;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.replication.replica.StoreFormat;
import chord.proto.peer.v1.ReplicaProto;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * The lists in a write and in a confirmation. They are most of what a busy ring sends, and nested
 * messages are costly to parse, so each is packed into one field. Records are in their {@link
 * StoreFormat}.
 */
final class PackedCodec {
  private static final int TERM_BYTES = 20;
  private static final int HEADER_BYTES = TERM_BYTES + 2 * Integer.BYTES;
  private static final int RUN_BYTES = 2 * Point.BYTES + TERM_BYTES;

  /** Bounds the heap that a message can take. A leader sends far fewer. */
  private static final int MOST_ENTRIES = 1 << 16;

  private PackedCodec() {}

  static ReplicaProto.Write encode(Write write) {
    int bytes = 0;
    for (Write.Entry entry : write.entries()) {
      bytes +=
          HEADER_BYTES + entry.record().key().bytes() + StoreFormat.recordBytes(entry.record());
    }
    ByteBuffer out = ByteBuffer.allocate(bytes);
    for (Write.Entry entry : write.entries()) {

      KeyRecord record = entry.record();
      write(out, entry.term());
      record.key().write(out.putInt(record.key().bytes()));
      StoreFormat.writeRecord(out.putInt(StoreFormat.recordBytes(record)), record);
    }
    return ReplicaProto.Write.newBuilder()
        .setEntries(UnsafeByteOperations.unsafeWrap(out.array()))
        .build();
  }

  static Write decode(ReplicaProto.Write write) {
    ByteBuffer in = write.getEntries().asReadOnlyByteBuffer();
    List<Write.Entry> entries = new ArrayList<>();
    try {
      while (in.hasRemaining()) {
        require(entries.size() < MOST_ENTRIES, "a write has too many entries");
        Term term = term(in);
        Key key = Key.read(take(in, in.getInt()));
        entries.add(
            new Write.Entry(
                term, RecordCodec.checked(StoreFormat.readRecord(key, take(in, in.getInt())))));
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("an entry of a write is cut short", e);
    }
    return new Write(entries);
  }

  static ReplicaProto.Confirm encode(Confirm confirm) {
    ByteBuffer out = ByteBuffer.allocate(RUN_BYTES * confirm.terms().size());
    for (Run<Term> run : confirm.terms()) {
      run.range().first().write(out);
      run.range().last().write(out);
      write(out, run.value());
    }
    return ReplicaProto.Confirm.newBuilder()
        .setTerms(UnsafeByteOperations.unsafeWrap(out.array()))
        .build();
  }

  static Confirm decode(ReplicaProto.Confirm confirm) {
    ByteBuffer in = confirm.getTerms().asReadOnlyByteBuffer();
    require(in.remaining() % RUN_BYTES == 0, "a range of a confirmation is cut short");
    require(in.remaining() / RUN_BYTES <= MOST_ENTRIES, "a confirmation has too many ranges");
    List<Run<Term>> terms = new ArrayList<>(in.remaining() / RUN_BYTES);
    while (in.hasRemaining()) {
      terms.add(new Run<>(new Range(Point.read(in), Point.read(in)), term(in)));
    }
    return new Confirm(terms);
  }

  private static void write(ByteBuffer out, Term term) {
    out.putInt(term.ballot().number()).putLong(term.ballot().token()).putLong(term.step());
  }

  private static Term term(ByteBuffer in) {
    return GroupCodec.term(in.getInt(), in.getLong(), in.getLong());
  }
}
