package chord.core.replication.replica;

import static org.assertj.core.api.Assertions.assertThat;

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
import chord.core.replication.RecordFormat;
import chord.core.replication.Stamp;
import chord.core.replication.Term;
import chord.core.replication.Value;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/**
 * Pins the bytes of format 1. Stores in the field have them, so they change only with a migration.
 */
class StoreFormatTest {
  private static final HexFormat HEX = HexFormat.of();
  private static final Key KEY = Key.plain(Bytes.utf8("abc"));
  private static final String SHA1_OF_ABC = "a9993e364706816aba3e25717850c26c9cd0d89d";

  @Test
  void recordKeyIsPointSpaceAndName() {
    byte[] bytes = HEX.parseHex("72" + SHA1_OF_ABC + "00" + "0003" + "616263");
    assertThat(RecordFormat.recordKey(KEY)).isEqualTo(bytes);
    assertThat(RecordFormat.readRecordKey(bytes)).isEqualTo(KEY);
  }

  @Test
  void valueEmptyValueAndTombstoneDiffer() {
    String stamps = "0000000000000009" + "0000000000000007";
    assertRecord(
        new Value(Bytes.utf8("v"), -2, 1, 3),
        stamps + "01" + "fffffffe" + "01" + "0000000000000003" + "76");
    assertRecord(Value.of(Bytes.EMPTY), stamps + "01" + "00000000" + "00" + "0000000000000000");
    assertRecord(null, stamps + "00");
  }

  @Test
  void timeOfTheWriteComesBeforeTheValue() {
    Value value = new Value(Bytes.utf8("v"), 0, Value.MEMCACHED, 3);
    KeyRecord record = new KeyRecord(KEY, new Stamp(9), new Stamp(7), value, 5);
    String stamps = "0000000000000009" + "0000000000000007";
    byte[] bytes =
        HEX.parseHex(
            stamps + "02" + "00000000" + "01" + "0000000000000003" + "0000000000000005" + "76");

    assertThat(RecordFormat.record(record)).isEqualTo(bytes);
    assertThat(RecordFormat.readRecord(KEY, bytes)).isEqualTo(record);
    assertThat(RecordFormat.valueBytes(bytes)).isEqualTo(1);
    assertThat(RecordFormat.readRecordWithoutBytes(KEY, bytes)).isEqualTo(record.withoutBytes());
  }

  @Test
  void intentHoldsItsAttemptTheRecordWithoutItAndTheNextRecord() {
    Attempt attempt =
        new Attempt(new Key(Point.MAX, Key.DECISIONS, Bytes.utf8("t"), Bytes.EMPTY), 4);
    KeyRecord absent = new KeyRecord(KEY, new Stamp(9), new Stamp(7), null);
    String stamps = "0000000000000009" + "0000000000000007";
    String decision = "0018" + "ff".repeat(20) + "05" + "0001" + "74";
    String reading = stamps + "03" + "0000000000000004" + decision + "00000011" + stamps + "00";
    String next = "0000000000000009" + "0000000000000008" + "01" + "00".repeat(13) + "76";
    KeyRecord writing = absent.with(new Intent(attempt, new Stamp(8), Value.of(Bytes.utf8("v"))));

    assertThat(HEX.formatHex(RecordFormat.record(absent.with(Intent.toRead(attempt)))))
        .isEqualTo(reading);
    assertThat(RecordFormat.readRecord(KEY, HEX.parseHex(reading)))
        .isEqualTo(absent.with(Intent.toRead(attempt)));
    assertThat(HEX.formatHex(RecordFormat.record(writing))).isEqualTo(reading + next);
    assertThat(RecordFormat.readRecord(KEY, HEX.parseHex(reading + next))).isEqualTo(writing);
    assertThat(RecordFormat.readRecordWithoutBytes(KEY, HEX.parseHex(reading + next)))
        .isEqualTo(writing.withoutBytes());
  }

  @Test
  void peerKeepsItsLocation() {
    Peer peer = new Peer(new NodeId(0xab), "a:1", 2, new Location("z", ""));
    Peer longest = new Peer(peer.id(), "a:1", 2, new Location("z".repeat(253), "m".repeat(253)));

    assertThat(HEX.formatHex(StoreFormat.peer(peer)))
        .isEqualTo("00000000000000ab" + "00000002" + "8003" + "613a31" + "017a" + "00");
    assertThat(StoreFormat.readPeers(ByteBuffer.wrap(StoreFormat.peers(List.of(longest, peer)))))
        .containsExactly(longest, peer);
  }

  @Test
  void acceptorStateHoldsPromiseLeaderAndGroup() {
    Peer peer = new Peer(new NodeId(0xab), "a:1", 2);
    Ballot ballot = new Ballot(5, 6);
    Group group = new Group(new Term(ballot, 8), List.of(peer), List.of());
    String peerHex = "00000000000000ab" + "00000002" + "0003" + "613a31";
    String ballotHex = "00000005" + "0000000000000006";
    String promise = "ff".repeat(20) + ballotHex + peerHex;

    assertAcceptorState(new AcceptorState(ballot, peer, null), promise);
    assertAcceptorState(
        new AcceptorState(ballot, peer, group),
        promise + ballotHex + "0000000000000008" + "01" + peerHex + "00");
  }

  @Test
  void keysSortAsTheirBytesDo() {
    SplittableRandom random = new SplittableRandom(1);
    Supplier<Bytes> bytes =
        () -> Bytes.wrap(HEX.parseHex("00ff80".substring(2 * random.nextInt(4))));
    List<Point> points = List.of(Point.ZERO, Point.MAX, KEY.point());
    Supplier<Key> keys =
        () ->
            new Key(
                points.get(random.nextInt(3)), 200 * random.nextInt(2), bytes.get(), bytes.get());
    for (int i = 0; i < 2000; i++) {
      Key a = keys.get();
      Key b = keys.get();
      assertThat(Integer.signum(a.compareTo(b)))
          .isEqualTo(Integer.signum(Arrays.compareUnsigned(a.toBytes(), b.toBytes())));
      assertThat(
              Arrays.compareUnsigned(
                  RecordFormat.recordKey(a), RecordFormat.recordKeyAfter(a.point())))
          .isNegative();
    }
  }

  private static void assertRecord(@Nullable Value value, String hex) {
    KeyRecord record = new KeyRecord(KEY, new Stamp(9), new Stamp(7), value);
    assertThat(HEX.formatHex(RecordFormat.record(record))).isEqualTo(hex);
    assertThat(RecordFormat.readRecord(KEY, HEX.parseHex(hex))).isEqualTo(record);
  }

  private static void assertAcceptorState(AcceptorState acceptorState, String hex) {
    Run<AcceptorState> run = new Run<>(Range.ALL, acceptorState);
    byte[] key = HEX.parseHex("70" + "00".repeat(20));
    assertThat(StoreFormat.acceptorStateKey(Point.ZERO)).isEqualTo(key);
    assertThat(HEX.formatHex(StoreFormat.acceptorState(run))).isEqualTo(hex);
    assertThat(StoreFormat.readAcceptorState(key, HEX.parseHex(hex))).isEqualTo(run);
  }
}
