package chord.bench.cluster;

import chord.proto.HostPort;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** One dynalite, an emulator of DynamoDB in Node.js, with its one copy in memory. */
final class DynaliteServer extends StoreCluster {
  static final String PROGRAM = "cli.js";

  private final Path home;

  /** {@code home} is the folder of its npm package. */
  DynaliteServer(Path directory, Path home) throws IOException {
    super(directory, 1);
    this.home = home;
  }

  @Override
  List<String> command(int node) {
    return List.of(
        "node",
        home.resolve(PROGRAM).toString(),
        "--host=" + HOST,
        "--port=" + HostPort.parse(address(node)).port(),
        "--createTableMs=0");
  }

  @Override
  boolean isHealthy() {
    return member(0).said("Dynalite listening");
  }

  @Override
  public int leaderOf(byte[] key) {
    throw new UnsupportedOperationException("dynalite has no failover");
  }

  @Override
  public Client connect(Optional<Duration> deadline) throws IOException, InterruptedException {
    return DynamoClient.connect(List.of(address(0)));
  }

  @Override
  public String version() throws IOException {
    return "dynalite "
        + new ObjectMapper()
            .readTree(home.resolve("package.json").toFile())
            .path("version")
            .asText();
  }
}
