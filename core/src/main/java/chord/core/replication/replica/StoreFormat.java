package chord.core.replication.replica;

import chord.core.id.Bytes;
import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.AcceptorState;
import chord.core.replication.Attempt;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.Intent;
import chord.core.replication.Key;
import chord.core.replication.KeyRecord;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The bytes in a store. The first byte of an entry's key says what it is; numbers are big-endian.
 *
 * <pre>
 * 'i'              id:8 generation:4 [ring:16 replicas:1 foundedAt:8]; formats 1 to 3 lack foundedAt
 * 'a'              peers: the bootstrap peers
 * 'x'              index:1...: those chosen for positions. Absent in a store that was made in
 *                  format 1, whose indices are 0, 1, 2 and so on.
 * 'b'              id:8...: the nodes that were declared lost
 * 'b' 'f'          floor:4 bannedAtFloor:4 (first:20 last:20 floor:4)...: the ballot floor, and
 *                  the ranges that were rescued
 * 'c' to 'g'       the indexes of the records, as {@link IndexFormat} has them
 * 'h' token:8      commits:8, for each start
 * 'm'              (peer token:8 commits:8)...: the latest marks of the nodes in its groups
 * 'l'              the address at which it last served
 * 'n' key          dirty:1 records:8 bytes:8 (keyspace:8 keys:8 bytes:8)...: the counts of the
 *                  records from this key to the next such entry. Formats 1 to 4 have none
 * 'o'              peers: this node, and one of an older ring that it gave way to
 * 'p' first:20     last:20 ballot peer [ballot step:8 peers peers]
 * 'q' key          siblings: a hint, as {@code chord.core.ap.SiblingsFormat} has it
 * 'r' key          record
 * 's' name         version:8 content: this node's copy of a shared record
 * 't'              nothing: present once the store has held an intent or a decision
 *
 * record  stamp:8 version:8 kind:1 [flags:4 origin:1 expiry:8 [writtenAt:8] value]
 *         | stamp:8 version:8 3 attempt:8 length:2 key length:4 record [record]
 * key     point:20 space:1 length:2 name sortKey
 * kind    0 for a tombstone, 1 for a value, 2 for one with the time of its write. 3 has an intent:
 *         its attempt and decision, the record without it, and the write that it holds, if any
 * expiry  milliseconds since 1970, or 0 for none
 * ballot  number:4 token:8
 * peer    id:8 generation:4 length:2 address [length:1 zone length:1 machine]; the top bit of
 *         the first length says that the last part is there
 * peers   count:1 peer...
 * </pre>
 */
public final class StoreFormat {
  /** Raise this with any change that an older node would misread, and migrate older stores. */
  public static final int VERSION = 6;

  public static final byte IDENTITY = 'i';
  public static final byte BOOTSTRAP_PEERS = 'a';
  public static final byte INDICES = 'x';
  public static final byte BANNED = 'b';
  public static final byte HISTORY = 'h';
  public static final byte PEER_MARKS = 'm';
  public static final byte LAST_ADDRESS = 'l';
  public static final byte OLDER_RING = 'o';
  public static final byte SHARED = 's';
  public static final byte HINT = 'q';

  /** Never stored. Deleting it is a write that shows whether the disk works. */
  public static final byte PROBE = 'w';

  static final byte HELD_INTENTS = 't';
  static final byte SEGMENT = 'n';

  private static final int HAS_LOCATION = 0x8000;

  private static final byte ACCEPTOR_STATE = 'p';
  private static final byte RECORD = 'r';

  private static final byte TOMBSTONE = 0;
  private static final byte VALUE = 1;
  private static final byte TIMED_VALUE = 2;
  private static final byte WITH_INTENT = 3;
  private static final int BALLOT_BYTES = 12;
  private static final int KIND_OFFSET = 16;

  private StoreFormat() {}

  static byte[] recordKey(Key key) {
    return key.write(ByteBuffer.allocate(1 + key.bytes()).put(RECORD)).array();
  }

  /** Sorts after the key of every record at the point, and before those of later points. */
  static byte[] recordKeyAfter(Point point) {
    return point.equals(Point.MAX) ? new byte[] {RECORD + 1} : recordKey(Key.firstAt(point.next()));
  }

  /** The key of the counts of the segment that starts at this record's key. */
  static byte[] segmentKey(byte[] recordKey) {
    return ByteBuffer.wrap(recordKey.clone()).put(SEGMENT).array();
  }

  static byte[] segmentStart(byte[] segmentKey) {
    return ByteBuffer.wrap(segmentKey.clone()).put(RECORD).array();
  }

  static Key readRecordKey(byte[] bytes) {
    return Key.read(ByteBuffer.wrap(bytes, 1, bytes.length - 1));
  }

  static byte[] record(KeyRecord record) {
    return writeRecord(ByteBuffer.allocate(recordBytes(record)), record).array();
  }

  /** How many bytes {@link #writeRecord} writes. */
  public static int recordBytes(KeyRecord record) {
    int present = plainBytes(record.value(), record.writtenAt());
    Intent intent = record.intent();
    if (intent == null) {
      return present;
    }
    int next = intent.version() == null ? 0 : plainBytes(intent.value(), KeyRecord.UNTIMED);
    return headerBytes(WITH_INTENT) + intent.attempt().decision().bytes() + present + next;
  }

  /** Writes all of a record but its key. */
  public static ByteBuffer writeRecord(ByteBuffer out, KeyRecord record) {
    Intent intent = record.intent();
    if (intent != null) {
      Key decision = intent.attempt().decision();
      out.putLong(record.stamp().bits()).putLong(record.version().bits()).put(WITH_INTENT);
      decision.write(out.putLong(intent.attempt().id()).putShort((short) decision.bytes()));
      out.putInt(plainBytes(record.value(), record.writtenAt()));
    }
    writePlain(out, record.stamp(), record.version(), record.value(), record.writtenAt());
    if (intent != null && intent.version() != null) {
      writePlain(out, record.stamp(), intent.version(), intent.value(), KeyRecord.UNTIMED);
    }
    return out;
  }

  private static void writePlain(
      ByteBuffer out, Stamp stamp, Stamp version, @Nullable Value value, long writtenAt) {
    byte kind = plainKind(value, writtenAt);
    out.putLong(stamp.bits()).putLong(version.bits()).put(kind);
    if (value != null) {
      out.putInt(value.flags()).put((byte) value.origin()).putLong(value.expiresAt());
      if (kind == TIMED_VALUE) {
        out.putLong(writtenAt);
      }
      out.put(value.bytes().unwrap());
    }
  }

  private static int plainBytes(@Nullable Value value, long writtenAt) {
    return headerBytes(plainKind(value, writtenAt)) + (value == null ? 0 : value.bytes().size());
  }

  private static byte plainKind(@Nullable Value value, long writtenAt) {
    return value == null ? TOMBSTONE : writtenAt == KeyRecord.UNTIMED ? VALUE : TIMED_VALUE;
  }

  private static int headerBytes(byte kind) {
    return switch (kind) {
      case TOMBSTONE -> KIND_OFFSET + 1;
      case VALUE -> KIND_OFFSET + 14;
      case WITH_INTENT -> KIND_OFFSET + 15;
      default -> KIND_OFFSET + 22;
    };
  }

  /** Whether two values of a stored key are records, of which the first is the later. */
  public static boolean isLaterRecord(byte[] key, byte[] value, byte[] other) {
    return key[0] == RECORD && readStamp(value).isAfter(readStamp(other));
  }

  static Stamp readStamp(byte[] record) {
    return new Stamp(ByteBuffer.wrap(record).getLong());
  }

  /** The size of a stored record's value; with an intent, roughly that of both. */
  static int valueBytes(byte[] record) {
    return record.length - headerBytes(record[KIND_OFFSET]);
  }

  /** The size of a stored record's value, whatever an intent may bring; -1 if it has none. */
  static int presentValueBytes(Key key, byte[] record) {
    if (key.space() == Key.ALWAYS_WRITABLE) {
      Value header = readRecordWithoutBytes(key, record).value();
      return header == null || header.flags() == 0 ? -1 : valueBytes(record);
    } else if (record[KIND_OFFSET] != WITH_INTENT) {
      return record[KIND_OFFSET] == TOMBSTONE ? -1 : valueBytes(record);
    }
    Value value = readRecord(key, record).value();
    return value == null ? -1 : value.bytes().size();
  }

  /** Leaves the value's bytes out, and spares copying them. */
  static KeyRecord readRecordWithoutBytes(Key key, byte[] bytes) {
    byte kind = bytes[KIND_OFFSET];
    int length = kind == WITH_INTENT ? bytes.length : headerBytes(kind);
    return readRecord(key, ByteBuffer.wrap(bytes, 0, length)).withoutBytes();
  }

  static KeyRecord readRecord(Key key, byte[] bytes) {
    return readRecord(key, ByteBuffer.wrap(bytes));
  }

  /** Reads the rest of the buffer. */
  public static KeyRecord readRecord(Key key, ByteBuffer in) {
    return in.get(in.position() + KIND_OFFSET) == WITH_INTENT
        ? readWithIntent(key, in)
        : readPlain(key, in);
  }

  private static KeyRecord readPlain(Key key, ByteBuffer in) {
    Stamp stamp = new Stamp(in.getLong());
    Stamp version = new Stamp(in.getLong());
    byte kind = in.get();
    if (kind == TOMBSTONE) {
      return new KeyRecord(key, stamp, version, null);
    } else if (kind != VALUE && kind != TIMED_VALUE) {
      throw new IllegalArgumentException("unknown kind of record");
    }
    int flags = in.getInt();
    int origin = Byte.toUnsignedInt(in.get());
    long expiresAt = in.getLong();
    long writtenAt = kind == TIMED_VALUE ? in.getLong() : KeyRecord.UNTIMED;
    byte[] value = new byte[in.remaining()];
    in.get(value);
    return new KeyRecord(
        key, stamp, version, new Value(Bytes.wrap(value), flags, origin, expiresAt), writtenAt);
  }

  private static KeyRecord readWithIntent(Key key, ByteBuffer in) {
    long id = in.position(in.position() + KIND_OFFSET + 1).getLong();
    Attempt attempt = new Attempt(Key.read(take(in, Short.toUnsignedInt(in.getShort()))), id);
    KeyRecord present = readPlain(key, take(in, in.getInt()));
    if (!in.hasRemaining()) {
      return present.with(Intent.toRead(attempt));
    }
    KeyRecord next = readPlain(key, in);
    return present.with(new Intent(attempt, next.version(), next.value()));
  }

  /** The next so many bytes, which are passed over. */
  public static ByteBuffer take(ByteBuffer in, int length) {
    ByteBuffer part = in.slice(in.position(), length);
    in.position(in.position() + length);
    return part;
  }

  static byte[] acceptorStateKey(Point first) {
    return first.write(ByteBuffer.allocate(1 + Point.BYTES).put(ACCEPTOR_STATE)).array();
  }

  static byte[] acceptorStateKeysEnd() {
    return new byte[] {ACCEPTOR_STATE + 1};
  }

  static byte[] acceptorState(Run<AcceptorState> run) {
    Group group = run.value().group();
    byte[] leader = peer(run.value().leader());
    byte[] old = group == null ? new byte[0] : peers(group.old());
    byte[] next = group == null ? new byte[0] : peers(group.next());
    int groupBytes = group == null ? 0 : BALLOT_BYTES + 8 + old.length + next.length;
    ByteBuffer out = ByteBuffer.allocate(Point.BYTES + BALLOT_BYTES + leader.length + groupBytes);
    ballot(run.range().last().write(out), run.value().promise()).put(leader);
    if (group != null) {
      ballot(out, group.term().ballot()).putLong(group.term().step()).put(old).put(next);
    }
    return out.array();
  }

  static Run<AcceptorState> readAcceptorState(byte[] key, byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    Range range = new Range(Point.read(ByteBuffer.wrap(key, 1, Point.BYTES)), Point.read(in));
    Ballot promise = readBallot(in);
    Peer leader = readPeer(in);
    Group group =
        in.hasRemaining()
            ? new Group(new Term(readBallot(in), in.getLong()), readPeers(in), readPeers(in))
            : null;
    return new Run<>(range, new AcceptorState(promise, leader, group));
  }

  public static byte[] peers(List<Peer> peers) {
    List<byte[]> parts = peers.stream().map(StoreFormat::peer).toList();
    ByteBuffer out = ByteBuffer.allocate(1 + parts.stream().mapToInt(part -> part.length).sum());
    out.put((byte) peers.size());
    parts.forEach(out::put);
    return out.array();
  }

  public static List<Peer> readPeers(ByteBuffer in) {
    List<Peer> peers = new ArrayList<>();
    for (int left = Byte.toUnsignedInt(in.get()); left > 0; left--) {
      peers.add(readPeer(in));
    }
    return peers;
  }

  public static byte[] peer(Peer peer) {
    byte[] address = peer.address().getBytes(StandardCharsets.UTF_8);
    byte[] location = location(peer.location());
    ByteBuffer out = ByteBuffer.allocate(14 + address.length + location.length);
    out.putLong(peer.id().bits()).putInt(peer.generation());
    out.putShort((short) (address.length | (location.length > 0 ? HAS_LOCATION : 0)));
    return out.put(address).put(location).array();
  }

  private static byte[] location(Location location) {
    if (location.equals(Location.UNNAMED)) {
      return new byte[0];
    }
    byte[] zone = location.zone().getBytes(StandardCharsets.UTF_8);
    byte[] machine = location.machine().getBytes(StandardCharsets.UTF_8);
    ByteBuffer out = ByteBuffer.allocate(2 + zone.length + machine.length);
    return out.put((byte) zone.length).put(zone).put((byte) machine.length).put(machine).array();
  }

  public static Peer readPeer(ByteBuffer in) {
    NodeId id = new NodeId(in.getLong());
    int generation = in.getInt();
    int length = Short.toUnsignedInt(in.getShort());
    String address = readText(in, length & ~HAS_LOCATION);
    if ((length & HAS_LOCATION) == 0) {
      return new Peer(id, address, generation);
    }
    String zone = readText(in, Byte.toUnsignedInt(in.get()));
    String machine = readText(in, Byte.toUnsignedInt(in.get()));
    return new Peer(id, address, generation, new Location(zone, machine));
  }

  private static String readText(ByteBuffer in, int length) {
    byte[] text = new byte[length];
    in.get(text);
    return new String(text, StandardCharsets.UTF_8);
  }

  private static ByteBuffer ballot(ByteBuffer out, Ballot ballot) {
    return out.putInt(ballot.number()).putLong(ballot.token());
  }

  private static Ballot readBallot(ByteBuffer in) {
    return new Ballot(in.getInt(), in.getLong());
  }
}
