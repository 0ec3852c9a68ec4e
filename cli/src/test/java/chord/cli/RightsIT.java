package chord.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import chord.client.ChordClient;
import chord.client.Transaction;
import chord.client.Watch;
import chord.client.WatchEvent;
import chord.core.id.Bytes;
import chord.core.id.Point;
import chord.core.replication.Key;
import chord.proto.v1.BatchPutRequest;
import chord.proto.v1.Entry;
import chord.proto.v1.ItemPage;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.ListTablesRequest;
import chord.proto.v1.ListTablesResponse;
import chord.proto.v1.ListUsersRequest;
import chord.proto.v1.ReadCatalogRequest;
import chord.proto.v1.ReadCatalogResponse;
import chord.proto.v1.ScanRequest;
import chord.proto.v1.ScanResponse;
import chord.proto.v1.ScanTableRequest;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class RightsIT extends UsersFixture {
  private static final String SHOP =
      "--read shop/ --write shop/ --read-table *-shop --write-table *-shop";

  /** Enough to fill many pages, and to pass what one page may skip. */
  private static final List<String> HIDDEN = names("hidden/", 300);

  private static final List<String> OWN = names("shop/own/", 30);

  private static List<String> names(String prefix, int count) {
    return IntStream.range(0, count).mapToObj(i -> prefix + i).toList();
  }

  @BeforeAll
  void fill() {
    addUser("shop", SHOP + " --write-table 9-drop");
    BatchPutRequest.Builder batch = BatchPutRequest.newBuilder();
    for (String key : Stream.concat(HIDDEN.stream(), OWN.stream()).toList()) {
      batch.addEntries(
          Entry.newBuilder()
              .setKey(ByteString.copyFromUtf8(key))
              .setValue(ByteString.copyFromUtf8("v".repeat(key.startsWith("shop") ? 1 : 3000))));
    }
    admin.batchPut(batch.build()).orThrow();
    for (int i = 0; i < 4; i++) {
      createTable(i + "-shop");
    }
    for (String table : names("1-hidden", 18)) {
      createTable(table, "n");
    }
    createTable("9-drop");
  }

  private static void assertHidesKeys(ByteString cursor) {
    assertThat(cursor.toStringUtf8()).doesNotContain("hidden");
    if (!cursor.isEmpty()) {
      assertThat(HIDDEN)
          .map(key -> Key.plain(Bytes.utf8(key)).point().middle())
          .doesNotContain(Point.read(cursor.asReadOnlyByteBuffer()).middle());
    }
  }

  @Test
  void scanGivesAllThatTheUserMayReadAndItsCursorsNameNothingElse() {
    try (ChordClient shop = connect("shop")) {
      for (String prefix : List.of("", "shop/own/")) {
        List<String> keys = new ArrayList<>();
        ScanRequest.Builder scan =
            ScanRequest.newBuilder().setPrefix(ByteString.copyFromUtf8(prefix));
        do {
          ScanResponse page = shop.scan(scan.build()).orThrow();
          page.getEntriesList().forEach(entry -> keys.add(entry.getKey().toStringUtf8()));
          assertHidesKeys(scan.setCursor(page.getNextCursor()).getCursor());
        } while (!scan.getCursor().isEmpty());
        assertThat(keys)
            .containsAll(OWN)
            .doesNotHaveDuplicates()
            .allMatch(key -> key.contains("shop/"));
      }
    }
  }

  @Test
  void listingGivesAllThatTheUserMayReadAndEndsItsPagesAtNothingElse() {
    List<String> locks = List.of("chord-lock/a/shop/1", "chord-lock/b/shop/2");
    Stream.concat(locks.stream(), Stream.of("chord-lock/a/hidden", "chord-lock/c/hidden"))
        .map(key -> Entry.newBuilder().setKey(ByteString.copyFromUtf8(key)))
        .forEach(
            key -> admin.batchPut(BatchPutRequest.newBuilder().addEntries(key).build()).orThrow());
    try (ChordClient shop = connect("shop")) {
      for (int limit : List.of(1, 0)) {
        List<String> keys = new ArrayList<>();
        ListKeysRequest.Builder list = ListKeysRequest.newBuilder().setLimit(limit);
        do {
          ListKeysResponse page = shop.listKeys(list.build()).orThrow();
          page.getKeysList().forEach(key -> keys.add(key.toStringUtf8()));
          list.setStartAfter(page.getNextStartAfter());
          assertThat(list.getStartAfter().toStringUtf8()).doesNotContain("hidden");
        } while (!list.getStartAfter().isEmpty());
        assertThat(keys)
            .containsAll(OWN)
            .containsAll(locks)
            .isSorted()
            .doesNotHaveDuplicates()
            .allMatch(key -> key.contains("shop/"));
      }
    }
  }

  @Test
  void cursorOfATablesScanNamesNoKeyAndNoOtherTablesItem() {
    Random random = new Random(1);
    // Over 64 times what one fetch may skip, so that a page ends within this partition.
    for (int n = 0; n < 70; n++) {
      byte[] filler = new byte[70_000];
      random.nextBytes(filler);
      admin
          .tables()
          .put("1-hidden0", Map.of("id", "hidden", "n", "n" + n, "a", ByteString.copyFrom(filler)))
          .orThrow();
    }
    admin.tables().put("0-shop", Map.of("id", "mine")).orThrow();
    try (ChordClient shop = connect("shop")) {
      int items = 0;
      int pages = 0;
      ScanTableRequest.Builder scan = ScanTableRequest.newBuilder().setTable("0-shop");
      do {
        ItemPage page = shop.tables().scan(scan.build()).orThrow();
        items += page.getItemsCount();
        pages++;
        assertHidesKeys(scan.setCursor(page.getNextCursor()).getCursor());
      } while (!scan.getCursor().isEmpty());
      assertThat(items).isOne();
      assertThat(pages).isGreaterThan(1);
    }
  }

  @Test
  void listsOfTablesHaveAllOfTheUsersAndNameNoOther() {
    List<String> listed = new ArrayList<>();
    List<String> catalog = new ArrayList<>();
    try (ChordClient shop = connect("shop")) {
      ListTablesRequest.Builder list = ListTablesRequest.newBuilder();
      do {
        ListTablesResponse page = shop.tables().list(list.build()).orThrow();
        page.getTablesList().forEach(table -> listed.add(table.getName()));
        assertThat(list.setCursor(page.getNextCursor()).getCursor()).doesNotContain("hidden");
      } while (!list.getCursor().isEmpty());
      ReadCatalogRequest.Builder read = ReadCatalogRequest.newBuilder();
      do {
        ReadCatalogResponse page = shop.salvage().readCatalog(read.build()).orThrow();
        page.getTablesList().forEach(table -> catalog.add(table.getDescription().getName()));
        assertHidesKeys(read.setCursor(page.getNextCursor()).getCursor());
      } while (!read.getCursor().isEmpty());
    }
    assertThat(listed).containsExactly("0-shop", "1-shop", "2-shop", "3-shop", "9-drop");
    assertThat(catalog).containsExactly("0-shop", "1-shop", "2-shop", "3-shop");
  }

  @Test
  void exportHoldsWhatTheUserMayRead() {
    for (String command : List.of("export", "export --salvage")) {
      Run export = as("shop", command);
      assertThat(export.exit()).as(export.err()).isZero();
      assertThat(export.bytes().toStringUtf8())
          .contains(OWN)
          .contains("3-shop")
          .doesNotContain("hidden", "9-drop");
    }
  }

  @Test
  void sameTokenOfTwoUsersNamesTwoTransactions() {
    addUser("twin", SHOP);
    Transaction count = new Transaction().increment("shop/count", 1).token("same");
    for (String user : List.of("shop", "twin", "shop", "admin", "twin")) {
      try (ChordClient client = connect(user)) {
        client.transact(count).orThrow();
      }
    }
    assertThat(as("shop", "get shop/count").out().strip()).isEqualTo("3");
  }

  @Test
  void removedUserLosesItsConnectionsAndIdleWatches() throws InterruptedException {
    addUser("leaver", SHOP);
    try (ChordClient client = connect("leaver");
        Watch watch = client.watch("shop/quiet")) {
      for (int i = 0; i < 20; i++) {
        client.put("shop/last", "allowed").orThrow();
      }
      await().until(() -> watch.take() instanceof WatchEvent.Current);

      as("admin", "user remove leaver").out();

      assertThat(client.put("shop/last", "too late").isDenied()).isTrue();
      assertThat(watch.poll(Duration.ofSeconds(30)))
          .get()
          .isInstanceOfSatisfying(
              WatchEvent.Ended.class, ended -> assertThat(ended.why().isDenied()).isTrue());
    }
    assertThat(as("shop", "get shop/last").out()).startsWith("allowed");
    as("leaver", "get shop/last").failsWith(2, "user leaver has been removed");
    as("leaver", "watch shop/last").failsWith(2, "user leaver has been removed");
  }

  @Test
  void commandsSayWhichRightIsLacking() throws InterruptedException {
    as("shop", "put hidden/1 v")
        .failsWith(2, "permission denied", "may not write key \"hidden/1\"");
    as("shop", "watch hidden/1").failsWith(2, "may not read key");
    as("shop", "table drop 1-hidden1").failsWith(2, "table \"1-hidden1\"");
    as("shop", "table scan 9-drop").failsWith(2, "may not read table");
    try (ChordClient shop = connect("shop")) {
      assertThat(shop.locks().acquire("hidden/lock", Duration.ofSeconds(9)).isDenied()).isTrue();
      shop.locks().acquire("shop/lock", Duration.ofSeconds(9)).orThrow().release().orThrow();
    }
  }

  @Test
  void logSaysWhoAskedAndQuotesNoSecret() throws IOException {
    addUser("audited", SHOP);
    as("audited", "table create audit-shop --partition-key id").out();
    as("audited", "table drop audit-shop").out();
    as("audited", "put a\nforged\"line " + SECRET).failsWith(2, "may not write");
    as("admin", "leave").failsWith(3, "last live node");
    as("admin", "user remove audited").out();

    assertThat(log().replaceAll("127.0.0.1:\\d+", "ADDRESS"))
        .contains(
            "audit: an admin from ADDRESS asked to add user \"audited\": done",
            "audit: user audited from ADDRESS asked to create table \"audit-shop\": done",
            "audit: user audited from ADDRESS asked to drop table \"audit-shop\": done",
            "audit: denied user audited from ADDRESS: user audited may not write key \"a\\x0aforged\\x22line\"",
            "audit: an admin from ADDRESS asked to have this node leave the ring: not done",
            "audit: an admin from ADDRESS asked to remove user \"audited\": done")
        .doesNotContain(SECRET)
        .doesNotContain(
            admin
                .users()
                .list(ListUsersRequest.newBuilder().setWithSecrets(true).build())
                .orThrow()
                .getUsers(0)
                .getSecretKey());
    URI metrics = URI.create("http://" + node.httpAddress().orElseThrow() + "/metrics");
    try (InputStream page = metrics.toURL().openStream()) {
      assertThat(page).asString(UTF_8).containsPattern("chord_requests_denied_total [1-9]");
    }
  }
}
