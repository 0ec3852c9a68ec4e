import chord.client.ChordClient;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import java.nio.file.Path;

/** Runs a node inside this program: java -cp chord.jar Embedded.java DIR */
public class Embedded {
  public static void main(String[] args) {
    ServerConfig config = ServerConfig.of(HostPort.parse("127.0.0.1:0"), Path.of(args[0]));
    try (ChordServer node = ChordServer.start(config);
        ChordClient chord = ChordClient.connect(node.address().toString())) {
      node.awaitReady();
      chord.put("greeting", "hello").orThrow();
      System.out.println(chord.get("greeting").orThrow().getValue().toStringUtf8());
    }
  }
}
