package chord.bench.cluster;

import chord.ycsb.RecordStore;
import io.etcd.jetcd.ByteSequence;
import io.etcd.jetcd.options.GetOption;
import io.etcd.jetcd.options.OptionsUtil;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** YCSB's records in etcd. A scan is one linearizable read of a range. */
record EtcdRecords(io.etcd.jetcd.Client client) implements RecordStore {
  @Override
  public Optional<byte[]> get(byte[] key) {
    return read(key, GetOption.DEFAULT).findFirst();
  }

  @Override
  public void put(byte[] key, byte[] value) {
    client.getKVClient().put(ByteSequence.from(key), ByteSequence.from(value)).join();
  }

  @Override
  public List<byte[]> scan(byte[] prefix, byte[] start, int count) {
    ByteSequence end = OptionsUtil.prefixEndOf(ByteSequence.from(prefix));
    return read(start, GetOption.builder().withRange(end).withLimit(count).build()).toList();
  }

  @Override
  public void close() {
    client.close();
  }

  private Stream<byte[]> read(byte[] key, GetOption option) {
    return client.getKVClient().get(ByteSequence.from(key), option).join().getKvs().stream()
        .map(found -> found.getValue().getBytes());
  }
}
