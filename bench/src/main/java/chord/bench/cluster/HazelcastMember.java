package chord.bench.cluster;

import chord.proto.HostPort;
import com.hazelcast.config.Config;
import com.hazelcast.config.JoinConfig;
import com.hazelcast.config.NetworkConfig;
import com.hazelcast.core.Hazelcast;
import com.hazelcast.core.HazelcastInstance;
import java.util.List;

/** The main class of a Hazelcast server. It says "ready" once all members hold their backups. */
public final class HazelcastMember {
  static final String MAP = "bench";

  /** The default of 60 s would leave a frozen member's keys unavailable for that long. */
  static final int SILENCE_SECONDS = 5;

  private HazelcastMember() {}

  /** Takes the cluster's name, this member's address, and the addresses of all. */
  public static void main(String[] args) throws InterruptedException {
    HazelcastInstance member =
        Hazelcast.newHazelcastInstance(
            config(args[0], HostPort.parse(args[1]), List.of(args[2].split(",", -1))));
    while (member.getCluster().getMembers().size() < StoreCluster.NODES
        || member.getPartitionService().getPartition(MAP).getOwner() == null
        || !member.getPartitionService().isClusterSafe()) {
      Thread.sleep(200);
    }
    System.out.println("ready");
  }

  private static Config config(String name, HostPort address, List<String> members) {
    Config config =
        new Config()
            .setClusterName(name)
            .setProperty("hazelcast.phone.home.enabled", "false")
            .setProperty("hazelcast.socket.bind.any", "false")
            .setProperty("hazelcast.wait.seconds.before.join", "0")
            .setProperty("hazelcast.heartbeat.interval.seconds", "1")
            .setProperty("hazelcast.max.no.heartbeat.seconds", String.valueOf(SILENCE_SECONDS));
    config.getMapConfig(MAP).setBackupCount(StoreCluster.NODES - 1);
    NetworkConfig network =
        config.getNetworkConfig().setPort(address.port()).setPortAutoIncrement(false);
    network.setReuseAddress(true).getInterfaces().setEnabled(true).addInterface(address.host());
    JoinConfig join = network.getJoin();
    join.getMulticastConfig().setEnabled(false);
    join.getAutoDetectionConfig().setEnabled(false);
    join.getTcpIpConfig().setEnabled(true).setMembers(members);
    return config;
  }
}
