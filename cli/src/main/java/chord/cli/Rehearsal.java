package chord.cli;

import chord.cli.common.Console;
import chord.proto.HostPort;
import chord.server.ChordServer;
import chord.server.ServerConfig;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Starts a ring of two nodes and runs the short commands once, so that the JVM can list the classes
 * that they load for the class archive (AppCDS). It uses nothing of the user's environment.
 */
public final class Rehearsal {
  private static final List<String> COMMANDS =
      List.of(
          "ring --wait 60s",
          "put key value",
          "get key",
          "get key --json",
          "lookup key",
          "status",
          "delete key",
          "get key",
          "table create t --partition-key k",
          "table put t {\"k\":\"a\",\"n\":1}",
          "table query t a --where n=1",
          "--help");

  private Rehearsal() {}

  /** Takes a new directory for the first node's store. */
  public static void main(String[] args) {
    HostPort anyPort = new HostPort("127.0.0.1", 0);
    try (ChordServer node =
            ChordServer.start(ServerConfig.of(anyPort, Path.of(args[0])).withHttp(anyPort));
        ChordServer joiner = ChordServer.start(ServerConfig.of(anyPort, null, node.address()))) {
      joiner.awaitReady();
      Console console =
          new Console(
              InputStream.nullInputStream(),
              OutputStream.nullOutputStream(),
              System.err,
              false,
              false,
              false,
              Map.of("CHORD_PEER", node.address().toString()));
      for (String command : COMMANDS) {
        Chord.run(console, List.of(command.split(" ")));
      }
      // The ring is not worth handing over, and an exit would delete RocksDB's unpacked library.
      Runtime.getRuntime().halt(0);
    }
  }
}
