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
 * Runs the short commands, a load, a join and a stop on a ring of its own, so that the JVM can list
 * the classes that they load for the class archive (AppCDS). A real node then need not parse or
 * generate classes while clients wait for a takeover. It uses nothing of the user's environment.
 */
public final class Rehearsal {
  private static final HostPort ANY_PORT = new HostPort("127.0.0.1", 0);
  private static final String LOAD =
      "bench --keys 100 --concurrency 4 --warmup 0s --duration 100ms";
  private static final List<String> SHORT_COMMANDS =
      List.of(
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

  /** Takes a new directory, in which it makes the nodes' stores. */
  public static void main(String[] args) {
    ServerConfig founder = ServerConfig.of(ANY_PORT, Path.of(args[0], "first")).withHttp(ANY_PORT);
    try (ChordServer first = ChordServer.start(founder);
        ChordServer second = join(first, Path.of(args[0], "second"))) {
      run(second, SHORT_COMMANDS);
      try (ChordServer third = join(first, Path.of(args[0], "third"))) {
        run(third, List.of(LOAD, "ring --wait 60s"));
      }
      run(first, List.of(LOAD));
      // An exit would delete RocksDB's unpacked library.
      Runtime.getRuntime().halt(0);
    }
  }

  private static ChordServer join(ChordServer seed, Path data) {
    ChordServer joiner = ChordServer.start(ServerConfig.of(ANY_PORT, data, seed.address()));
    joiner.awaitReady();
    return joiner;
  }

  private static void run(ChordServer peer, List<String> commands) {
    Console console =
        new Console(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            System.err,
            false,
            false,
            false,
            Map.of("CHORD_PEER", peer.address().toString()));
    for (String command : commands) {
      Chord.run(console, List.of(command.split(" ")));
    }
  }
}
