package chord.core.replication.replica;

import chord.core.id.Location;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.id.Point;
import chord.core.id.Range;
import chord.core.id.RangeMap.Run;
import chord.core.replication.AcceptorState;
import chord.core.replication.Ballot;
import chord.core.replication.Group;
import chord.core.replication.RecordFormat;
import chord.core.replication.Term;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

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
 * 'r' key          record: both as {@link RecordFormat} has them
 * 's' name         version:8 content: this node's copy of a shared record
 * 't'              nothing: present once the store has held an intent or a decision
 *
 * ballot  number:4 token:8
 * peer    id:8 generation:4 length:2 address [length:1 zone length:1 machine]; the top bit of
 *         the first length says that the last part is there
 * peers   count:1 peer...
 * </pre>
 */
public final class StoreFormat {
  /** Raise this with any change that an older node would misread, and migrate older stores. */
  public static final int VERSION = 9;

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

  private static final int BALLOT_BYTES = 12;

  private StoreFormat() {}

  /** The key of the counts of the segment that starts at this record's key. */
  static byte[] segmentKey(byte[] recordKey) {
    return ByteBuffer.wrap(recordKey.clone()).put(SEGMENT).array();
  }

  static byte[] segmentStart(byte[] segmentKey) {
    return ByteBuffer.wrap(segmentKey.clone()).put(RecordFormat.PREFIX).array();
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
