package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.core.replication.replica.StoreFormat.take;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.replication.replica.StoreFormat;
import chord.proto.peer.v1.ReplicaProto;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/**
 * The lists in a write, a page and a confirmation. They are most of what a busy ring sends, and
 * nested messages are costly to parse, so each is packed into one field. Records are in their
 * {@link StoreFormat}.
 */
final class PackedCodec {
  private static final int TERM_BYTES = 20;
  private static final int RUN_BYTES = 2 * Point.BYTES + TERM_BYTES;

  /** Bounds the heap that a message can take. A leader sends far fewer. */
  private static final int MOST_ENTRIES = 1 << 16;

  private PackedCodec() {}

  static ReplicaProto.Write encode(Write write) {
    int bytes = 0;
    for (Write.Entry entry : write.entries()) {
      bytes += TERM_BYTES + bytes(entry.record());
    }
    ByteBuffer out = ByteBuffer.allocate(bytes);
    for (Write.Entry entry : write.entries()) {

      write(out, entry.term());
      write(out, entry.record());
    }
    return ReplicaProto.Write.newBuilder()
        .setEntries(UnsafeByteOperations.unsafeWrap(out.array()))
        .build();
  }

  static Write decode(ReplicaProto.Write write) {
    return new Write(entries(write.getEntries(), in -> new Write.Entry(term(in), record(in))));
  }

  static ReplicaProto.Scanned encode(Scanned page) {
    ByteBuffer out =
        ByteBuffer.allocate(page.records().stream().mapToInt(PackedCodec::bytes).sum());
    page.records().forEach(record -> write(out, record));
    var packed =
        ReplicaProto.Scanned.newBuilder().setRecords(UnsafeByteOperations.unsafeWrap(out.array()));
    return (page.next() == null ? packed : packed.setNext(RecordCodec.encode(page.next()))).build();
  }

  static Scanned decode(ReplicaProto.Scanned page) {
    return new Scanned(
        entries(page.getRecords(), PackedCodec::record),
        page.hasNext() ? RecordCodec.key(page.getNext()) : null);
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

  private static <T> List<T> entries(ByteString packed, Function<ByteBuffer, T> read) {
    ByteBuffer in = packed.asReadOnlyByteBuffer();
    List<T> entries = new ArrayList<>();
    try {
      while (in.hasRemaining()) {
        require(entries.size() < MOST_ENTRIES, "a list of records is too long");
        entries.add(read.apply(in));
      }
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      throw new IllegalArgumentException("a record is cut short", e);
    }
    return entries;
  }

  private static int bytes(KeyRecord record) {
    return 2 * Integer.BYTES + record.key().bytes() + StoreFormat.recordBytes(record);
  }

  private static void write(ByteBuffer out, KeyRecord record) {
    record.key().write(out.putInt(record.key().bytes()));
    StoreFormat.writeRecord(out.putInt(StoreFormat.recordBytes(record)), record);
  }

  private static KeyRecord record(ByteBuffer in) {
    Key key = Key.read(take(in, in.getInt()));
    return RecordCodec.checked(StoreFormat.readRecord(key, take(in, in.getInt())));
  }

  private static void write(ByteBuffer out, Term term) {
    out.putInt(term.ballot().number()).putLong(term.ballot().token()).putLong(term.step());
  }

  private static Term term(ByteBuffer in) {
    return GroupCodec.term(in.getInt(), in.getLong(), in.getLong());
  }
}
