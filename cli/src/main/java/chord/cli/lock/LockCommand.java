package chord.cli.lock;

import static chord.cli.common.CommandException.require;

import chord.cli.common.ArgumentBytes;
import chord.cli.common.ClientCommand;
import chord.cli.common.CommandException;
import chord.cli.common.Converters;
import chord.cli.common.Exit;
import chord.cli.lock.GuardedCommand.Ending;
import chord.client.ChordClient;
import chord.client.Lease;
import chord.client.LockHolder;
import chord.client.Locks;
import chord.client.Outcome;
import chord.client.Present;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "lock",
    customSynopsis = "chord lock NAME [OPTIONS] -- COMMAND...",
    description = {
      "Run a command while holding a lock, and exit with its code.",
      "It gets CHORD_FENCING_TOKEN, and is ended if the lock cannot be renewed."
    })
@SuppressWarnings("NullAway.Init") // Picocli fills the spec in.
public final class LockCommand extends ClientCommand {
  private static final String USAGE = "Write `chord lock NAME [OPTIONS] -- COMMAND...`.";

  // As shells have them.
  private static final int CANNOT_RUN = 126;
  private static final int NO_SUCH_COMMAND = 127;

  @Parameters(index = "0", paramLabel = "NAME", description = "The lock. It is not a key's name.")
  String name = "";

  @Parameters(
      index = "1..*",
      paramLabel = "COMMAND",
      description = "The program and its arguments. No shell reads them.")
  List<String> command = List.of();

  @Option(
      names = "--ttl",
      paramLabel = "TIME",
      description = "How long the lock outlasts a holder that dies. Default: 10s.")
  Duration ttl = Duration.ofSeconds(10);

  @Option(
      names = "--wait",
      paramLabel = "TIME",
      converter = Converters.Wait.class,
      description = "Exit with 3 if the lock is not free by then; 0 tries once. Default: no limit.")
  @Nullable Duration wait;

  @Option(
      names = "--label",
      paramLabel = "TEXT",
      description = "What others see of this holder. Default: its process id.")
  String label = "pid " + ProcessHandle.current().pid();

  @Spec CommandSpec spec;

  private int exit;

  @Override
  public void run(ChordClient client) throws InterruptedException {
    checkWords();
    try (StopRequest stop = new StopRequest()) {
      Lease lease = acquire(client.locks().labelled(label), stop);
      if (lease == null) {
        return;
      }
      try {
        if (!stop.asked().isDone()) {
          exit = runUnder(lease, stop);
          stop.exitWith(exit);
        }
      } finally {
        boolean held = lease.isHeld();
        if (lease.release() instanceof Outcome.Failure<?> failure && held) {
          console.warn("chord: the lock may stay taken until it expires: " + failure.reason());
        }
      }
    }
  }

  @Override
  protected int exitCode() {
    return exit;
  }

  /** Without the dashes, chord would take some of the command's options for its own. */
  private void checkWords() {
    List<String> words = spec.root().commandLine().getParseResult().originalArgs();
    int after = words.contains("--") ? words.size() - words.indexOf("--") - 1 : 0;
    require(after <= command.size(), "the lock's NAME must come before --", USAGE);
    require(!command.isEmpty(), "no command given", USAGE);
    require(after == command.size(), "the command must come after --", USAGE);
    ArgumentBytes.requireIntact("NAME", name, "");
    command.forEach(word -> ArgumentBytes.requireIntact("COMMAND", word, "Put it in a script."));
  }

  /** Null if a signal ended the wait. */
  private @Nullable Lease acquire(Locks locks, StopRequest stop) {
    Outcome<Lease> outcome;
    try {
      outcome = wait == null ? locks.acquire(name, ttl) : locks.tryAcquire(name, ttl, wait);
    } catch (InterruptedException signalled) {
      return null;
    } finally {
      stop.endInterrupts();
    }
    if (outcome instanceof Outcome.Mismatch<Lease> held) {
      String holder =
          held.present() instanceof Present.Value value ? LockHolder.of(value.found()).label() : "";
      throw new CommandException(
          Exit.MISMATCH,
          "the lock '%s' is held%s".formatted(name, holder.isEmpty() ? "" : " by " + holder),
          "The command was not run. Try again, or give a longer --wait.");
    } else if (outcome instanceof Outcome.Unknown<Lease> unknown) {
      throw CommandException.of(unknown)
          .withAdvice("The command was not run. The lock may stay taken until its --ttl is over.");
    }
    return outcome.orThrow();
  }

  private int runUnder(Lease lease, StopRequest stop) throws InterruptedException {
    List<File> files = Programs.named(command.get(0));
    if (files.isEmpty()) {
      return cannotRun(NO_SUCH_COMMAND, "there is no such program");
    } else if (files.stream().noneMatch(Programs::canRun)) {
      return cannotRun(CANNOT_RUN, "it is not an executable file");
    }
    Ending ending;
    try {
      ending = new GuardedCommand(lease, ttl, stop.asked()).run(command);
    } catch (IOException e) {
      return cannotRun(CANNOT_RUN, String.valueOf(e.getMessage()));
    }
    if (ending instanceof Ending.Lost lost) {
      return new CommandException(
              Exit.UNKNOWN,
              "lost the lock '%s': %s".formatted(name, lost.reason()),
              "The command was ended, and may have done part of its work.")
          .report(console);
    }
    return ((Ending.Exited) ending).code();
  }

  private int cannotRun(int code, String why) {
    console.warn("chord: cannot run '%s': %s".formatted(command.get(0), why));
    console.warn("The lock is released. For a pipe or a shell's builtin, run `sh -c '...'`.");
    return code;
  }
}
