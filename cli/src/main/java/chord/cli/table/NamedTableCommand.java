package chord.cli.table;

import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.PollingDeadline;
import chord.cli.common.ProgressLine;
import chord.client.ChordClient;
import chord.client.Outcome;
import java.util.Optional;
import java.util.function.Function;
import picocli.CommandLine.Parameters;

/** A command about one table, which its first argument names. */
public abstract class NamedTableCommand extends ClientCommand {

  @Parameters(index = "0", paramLabel = "NAME", description = "The table.")
  String table = "";

  public Schema schema(ChordClient client) {
    return Schema.fetch(client.tables(), table);
  }

  /**
   * Describes the table until a schema change has ended. That takes as long as the table is large,
   * so only silence ends the wait sooner.
   *
   * @param begun what to tell the user then
   * @param progress what to show while the change goes on
   */
  Schema follow(
      ChordClient client, Schema first, String begun, Function<Schema, Optional<String>> progress)
      throws InterruptedException {
    Schema now = first;
    PollingDeadline deadline = new PollingDeadline(timeout);
    try (ProgressLine line = new ProgressLine(console)) {
      while (progress.apply(now).isPresent()) {
        progress.apply(now).ifPresent(line::show);
        boolean mayRetry = deadline.pause();
        try {
          now = schema(client);
          deadline.renew();
        } catch (Outcome.FailedException e) {
          if (!mayRetry) {
            throw CommandException.of(e.failure())
                .withAdvice(begun + " Follow it with `chord table describe`.");
          }
        }
      }
    }
    return now;
  }
}
