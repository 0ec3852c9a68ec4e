package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.core.replication.RecordFormat.take;

import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.RecordFormat;
import chord.core.replication.ReplicaMessage.Confirm;
import chord.core.replication.ReplicaMessage.Scanned;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.StoredRecord;
import chord.core.replication.Term;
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
 * {@link RecordFormat}.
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
      StoredRecord record = entry.stored();
      bytes += TERM_BYTES + 2 * Integer.BYTES + keyBytes(record) + record.bytes().length;
    }
    ByteBuffer out = ByteBuffer.allocate(bytes);
    for (Write.Entry entry : write.entries()) {
      StoredRecord record = entry.stored();
      write(out, entry.term());
      out.putInt(keyBytes(record)).put(record.storedKey(), 1, keyBytes(record));
      out.putInt(record.bytes().length).put(record.bytes());
    }
    return ReplicaProto.Write.newBuilder()
        .setEntries(UnsafeByteOperations.unsafeWrap(out.array()))
        .build();
  }

  static Write decode(ReplicaProto.Write write) {
    return new Write(entries(write.getEntries(), in -> new Write.Entry(term(in), stored(in))));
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
    return 2 * Integer.BYTES + record.key().bytes() + RecordFormat.recordBytes(record);
  }

  private static void write(ByteBuffer out, KeyRecord record) {
    record.key().write(out.putInt(record.key().bytes()));
    RecordFormat.writeRecord(out.putInt(RecordFormat.recordBytes(record)), record);
  }

  private static KeyRecord record(ByteBuffer in) {
    Key key = Key.read(take(in, in.getInt()));
    return RecordCodec.checked(RecordFormat.readRecord(key, take(in, in.getInt())));
  }

  private static StoredRecord stored(ByteBuffer in) {
    byte[] key = array(in, 1);
    key[0] = RecordFormat.PREFIX;
    StoredRecord record = new StoredRecord(key, array(in, 0));
    record.check(RecordCodec::checkSizes);
    return record;
  }

  /** A key travels without the first byte of its stored form. */
  private static int keyBytes(StoredRecord record) {
    return record.storedKey().length - 1;
  }

  /** Reads a length and that many bytes, into an array that leaves some room before them. */
  private static byte[] array(ByteBuffer in, int room) {
    int length = in.getInt();
    require(length >= 0 && length <= in.remaining(), "a record is cut short");
    byte[] bytes = new byte[room + length];
    in.get(bytes, room, length);
    return bytes;
  }

  private static void write(ByteBuffer out, Term term) {
    out.putInt(term.ballot().number()).putLong(term.ballot().token()).putLong(term.step());
  }

  private static Term term(ByteBuffer in) {
    return GroupCodec.term(in.getInt(), in.getLong(), in.getLong());
  }
}
