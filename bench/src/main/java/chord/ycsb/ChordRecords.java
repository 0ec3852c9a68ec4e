package chord.ycsb;

import static com.google.protobuf.UnsafeByteOperations.unsafeWrap;

import chord.client.ChordClient;
import chord.client.Outcome;
import chord.proto.v1.BatchGetRequest;
import chord.proto.v1.DeleteRequest;
import chord.proto.v1.GetRequest;
import chord.proto.v1.GetResponse;
import chord.proto.v1.GetResult;
import chord.proto.v1.ListKeysRequest;
import chord.proto.v1.ListKeysResponse;
import chord.proto.v1.PutRequest;
import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Records as plain keys of a ring, with linearizable reads. Closing it closes the client. */
public record ChordRecords(ChordClient client) implements RecordStore {
  /** The most that one listing, or one batch of gets, may ask for. */
  private static final int PAGE = 1_000;

  @Override
  public Optional<byte[]> get(byte[] key) {
    Outcome<GetResponse> read = client.get(GetRequest.newBuilder().setKey(unsafeWrap(key)).build());
    return read instanceof Outcome.NotFound
        ? Optional.empty()
        : Optional.of(read.orThrow().getValue().toByteArray());
  }

  @Override
  public void put(byte[] key, byte[] value) {
    client
        .put(PutRequest.newBuilder().setKey(unsafeWrap(key)).setValue(unsafeWrap(value)).build())
        .orThrow();
  }

  @Override
  public void delete(byte[] key) {
    client.delete(DeleteRequest.newBuilder().setKey(unsafeWrap(key)).build()).orThrow();
  }

  /** Lists the keys and then reads them, so it is not a snapshot. */
  @Override
  public List<byte[]> scan(byte[] prefix, byte[] start, int count) {
    List<byte[]> values = new ArrayList<>();
    // A listing starts after a key, so the start key is read along with the first page.
    List<ByteString> keys = new ArrayList<>(List.of(unsafeWrap(start)));
    ByteString after = unsafeWrap(start);
    while (values.size() < count && !after.isEmpty()) {
      int wanted = Math.min(PAGE, count - values.size()) - keys.size();
      if (wanted > 0) {
        ListKeysRequest.Builder list = ListKeysRequest.newBuilder().setPrefix(unsafeWrap(prefix));
        ListKeysResponse page =
            client.listKeys(list.setStartAfter(after).setLimit(wanted).build()).orThrow();
        keys.addAll(page.getKeysList());
        after = page.getNextStartAfter();
      }
      values.addAll(valuesOf(keys));
      keys.clear();
    }
    return values;
  }

  @Override
  public void close() {
    client.close();
  }

  /** In the order of the keys, and without those that have no value. */
  private List<byte[]> valuesOf(List<ByteString> keys) {
    Map<ByteString, byte[]> found = new HashMap<>();
    List<ByteString> unread = keys;
    while (!unread.isEmpty()) {
      List<GetResult> results =
          client
              .batchGet(BatchGetRequest.newBuilder().addAllKeys(unread).build())
              .orThrow()
              .getResultsList();
      List<ByteString> deferred = new ArrayList<>();
      for (int i = 0; i < results.size(); i++) {
        GetResult result = results.get(i);
        if (result.hasFound()) {
          found.put(unread.get(i), result.getFound().getValue().toByteArray());
        } else if (result.getDeferred()) {
          deferred.add(unread.get(i));
        } else if (result.hasUnavailable()) {
          throw new IllegalStateException("cannot read a key: " + result.getUnavailable());
        }
      }
      unread = deferred;
    }
    return keys.stream().map(found::get).filter(Objects::nonNull).toList();
  }
}
