package chord.bench.cluster;

import chord.proto.HostPort;
import java.io.File;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import org.apache.ratis.conf.RaftProperties;
import org.apache.ratis.grpc.GrpcConfigKeys;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerConfigKeys;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.util.TimeDuration;

/** The main class of a Ratis server, with one Raft group over gRPC. */
public final class RatisMember {
  private static final RaftGroupId GROUP = RaftGroupId.valueOf(new UUID(0, 1));

  private RatisMember() {}

  /** Takes this member's directory, its address, and the addresses of all. */
  public static void main(String[] args) throws IOException, InterruptedException {
    RaftServer.newBuilder()
        .setServerId(idOf(args[1]))
        .setGroup(groupOf(List.of(args[2].split(",", -1))))
        .setProperties(properties(new File(args[0]), HostPort.parse(args[1])))
        .setStateMachine(new RatisMap())
        .setOption(RaftStorage.StartupOption.RECOVER)
        .build()
        .start();
    System.out.println("ready");
    Thread.currentThread().join();
  }

  static RaftPeerId idOf(String address) {
    return RaftPeerId.valueOf("n" + HostPort.parse(address).port());
  }

  static RaftGroup groupOf(List<String> addresses) {
    return RaftGroup.valueOf(
        GROUP,
        addresses.stream()
            .map(address -> RaftPeer.newBuilder().setId(idOf(address)).setAddress(address).build())
            .toList());
  }

  private static RaftProperties properties(File directory, HostPort address) {
    RaftProperties properties = new RaftProperties();
    RaftServerConfigKeys.setStorageDir(properties, List.of(directory));
    GrpcConfigKeys.Server.setHost(properties, address.host());
    GrpcConfigKeys.Server.setPort(properties, address.port());
    RaftServerConfigKeys.Read.setOption(properties, RaftServerConfigKeys.Read.Option.LINEARIZABLE);
    // As etcd's. With the default of 150 to 300 ms, a pause on shared cores ends a leader's term.
    RaftServerConfigKeys.Rpc.setTimeoutMin(properties, TimeDuration.ONE_SECOND);
    RaftServerConfigKeys.Rpc.setTimeoutMax(properties, TimeDuration.ONE_SECOND.multiply(2));
    // A lease rests on clocks, which the reads of chord and etcd do not.
    RaftServerConfigKeys.Read.setLeaderLeaseEnabled(properties, false);
    // No pause between two appends, as Apache Ozone runs it.
    RaftServerConfigKeys.Log.Appender.setWaitTimeMin(properties, TimeDuration.ZERO);
    // Logging the commit index would add a second sync to a lone put.
    RaftServerConfigKeys.Log.setLogMetadataEnabled(properties, false);
    return properties;
  }
}
