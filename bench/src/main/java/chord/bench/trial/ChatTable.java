package chord.bench.trial;

import chord.bench.cluster.Loads;
import chord.client.ChordClient;
import chord.client.Items;
import chord.client.Outcome;
import chord.proto.v1.AddIndexRequest;
import chord.proto.v1.AttributeValue;
import chord.proto.v1.BatchDeleteItemsRequest;
import chord.proto.v1.BatchPutItemsRequest;
import chord.proto.v1.CreateTableRequest;
import chord.proto.v1.IndexDescription;
import chord.proto.v1.IndexState;
import chord.proto.v1.KeyAttribute;
import chord.proto.v1.KeyType;
import chord.proto.v1.PutItemRequest;
import chord.proto.v1.QueryRequest;
import chord.proto.v1.TableDescription;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.LongStream;

/**
 * A table of chat messages, by user and time. Message n is sent at time n. Every hundred messages
 * hold one by each user and one in each room, so a partition is a hundredth of the table.
 */
record ChatTable(ChordClient client, String name) {
  static final int PARTITIONS = 100;

  static ChatTable create(ChordClient client, String name, String... indexes)
      throws InterruptedException {
    client
        .tables()
        .create(
            CreateTableRequest.newBuilder()
                .setTable(name)
                .setPartitionKey(KeyAttribute.newBuilder().setName("user"))
                .setSortKey(time())
                .build())
        .orThrow();
    ChatTable table = new ChatTable(client, name);
    for (String index : indexes) {
      table.addIndex(index);
    }
    return table;
  }

  /** Returns once the index, by this attribute and time, is ready. */
  void addIndex(String attribute) throws InterruptedException {
    client
        .tables()
        .addIndex(
            AddIndexRequest.newBuilder()
                .setTable(name)
                .setIndex(attribute)
                .setPartitionKey(KeyAttribute.newBuilder().setName(attribute))
                .setSortKey(time())
                .build())
        .orThrow();
    for (int polls = 1; ; polls++) {
      TableDescription described = client.tables().describe(name).orThrow();
      IndexDescription index = described.getIndexes(described.getIndexesCount() - 1);
      if (index.getState() == IndexState.INDEX_STATE_READY) {
        return;
      } else if (polls % 120 == 0) {
        System.err.println(
            String.format(Locale.ROOT, "%,d items indexed so far", index.getIndexed()));
      }
      Thread.sleep(250);
    }
  }

  CompletableFuture<?> put(long n) {
    return client
        .async()
        .tables()
        .put(PutItemRequest.newBuilder().setTable(name).putAllItem(message(n)).build())
        .thenApply(Outcome::orThrow);
  }

  /** Puts these messages in one batch, which fails unless all are written. */
  CompletableFuture<?> putAll(LongStream messages) {
    BatchPutItemsRequest.Builder batch = BatchPutItemsRequest.newBuilder().setTable(name);
    messages.forEach(n -> batch.addItemsBuilder().putAllValues(message(n)));
    return client.async().tables().batchPut(batch.build()).thenAccept(Loads::checkWritten);
  }

  CompletableFuture<?> deleteAll(LongStream messages) {
    BatchDeleteItemsRequest.Builder batch = BatchDeleteItemsRequest.newBuilder().setTable(name);
    messages.forEach(n -> batch.addKeys(Items.key("p" + n % PARTITIONS, n)));
    return client.async().tables().batchDelete(batch.build()).thenAccept(Loads::checkWritten);
  }

  /** A query of one partition of an index, or of the table if that name is empty. */
  QueryRequest.Builder partition(String index, int number) {
    return QueryRequest.newBuilder()
        .setTable(name)
        .setIndex(index)
        .setPartition(Items.value("p" + number));
  }

  static long roomOf(long n) {
    return (n + n / PARTITIONS) % PARTITIONS;
  }

  private static Map<String, AttributeValue> message(long n) {
    byte[] noise = new byte[75];
    ThreadLocalRandom.current().nextBytes(noise);
    return Items.of(
        Map.of(
            "user", "p" + n % PARTITIONS,
            "time", n,
            "room", "p" + roomOf(n),
            "topic", "p" + n % 97,
            "text", Base64.getEncoder().encodeToString(noise)));
  }

  private static KeyAttribute time() {
    return KeyAttribute.newBuilder().setName("time").setType(KeyType.KEY_TYPE_NUMBER).build();
  }
}
