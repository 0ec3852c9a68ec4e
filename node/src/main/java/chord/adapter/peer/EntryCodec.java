package chord.adapter.peer;

import static chord.adapter.peer.Codecs.require;
import static chord.core.replication.replica.StoreFormat.take;

import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.ReplicaMessage.Write;
import chord.core.replication.Term;
import chord.core.replication.replica.StoreFormat;
import chord.proto.peer.v1.ReplicaProto;
import com.google.protobuf.UnsafeByteOperations;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The entries of a write: each a term, and a key and its record in their {@link StoreFormat}. */
final class EntryCodec {
  private static final int HEADER_BYTES = 28;

  /** Bounds the heap that a message can take. A leader's bundles have a few hundred at most. */
  private static final int MOST_ENTRIES = 1 << 16;

  private EntryCodec() {}

  static ReplicaProto.Write encode(Write write) {
    int bytes = 0;
    for (Write.Entry entry : write.entries()) {
      bytes +=
          HEADER_BYTES + entry.record().key().bytes() + StoreFormat.recordBytes(entry.record());
    }
    ByteBuffer out = ByteBuffer.allocate(bytes);
    for (Write.Entry entry : write.entries()) {
      Term term = entry.term();
      KeyRecord record = entry.record();
      out.putInt(term.ballot().number()).putLong(term.ballot().token()).putLong(term.step());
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
        Term term = GroupCodec.term(in.getInt(), in.getLong(), in.getLong());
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
}
