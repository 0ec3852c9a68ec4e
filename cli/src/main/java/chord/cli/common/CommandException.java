package chord.cli.common;

import chord.client.Outcome;
import java.io.IOException;

/** Ends a command with an exit code and at most two lines: what happened, and what to do. */
public final class CommandException extends RuntimeException {
  private final Exit exit;

  private final String advice;

  public CommandException(Exit exit, String happened, String advice) {
    super(happened);
    this.exit = exit;

    this.advice = advice;
  }

  public static CommandException badInput(String happened, String advice) {
    return new CommandException(Exit.BAD_INPUT, happened, advice);
  }

  /** Refuses input that breaks a rule. */
  public static void require(boolean holds, String otherwise, String advice) {
    if (!holds) {
      throw badInput(otherwise, advice);
    }
  }

  /** For input or output that failed: {@code action} is such as "read the input". */
  public static CommandException cannot(String action, IOException cause) {
    return badInput("cannot " + action + ": " + cause.getMessage(), "");
  }

  public static CommandException of(Outcome.Failure<?> failure) {
    String reason = failure.reason();
    if (failure instanceof Outcome.NotFound) {
      return new CommandException(Exit.NOT_FOUND, "key not found", "");
    } else if (failure instanceof Outcome.Mismatch) {
      return new CommandException(Exit.MISMATCH, reason, "Nothing was changed.");
    } else if (failure.isDenied()) {
      return badInput(
          reason,
          "Use the --tls directory of a user who may. `chord user list` shows an admin who that is.");
    } else if (failure instanceof Outcome.Invalid) {
      return badInput(reason, "");
    } else if (failure instanceof Outcome.Unavailable<?> unavailable) {
      return unavailable.peerAnswered()
          ? new CommandException(
              Exit.UNAVAILABLE,
              "unavailable: " + reason,
              "Nothing was written. Try again, or see what is wrong with `chord ring`.")
          : new CommandException(
              Exit.UNAVAILABLE,
              "no peer answered: " + reason,
              "Name a running node with --peer, give a longer --timeout, or start a local ring with `chord swarm`.");
    }
    return new CommandException(
        Exit.UNKNOWN,
        "outcome unknown: " + reason,
        "The write may or may not have happened. Read the key before you repeat it.");
  }

  /** The same failure, for a command that knows better what state it leaves behind. */
  public CommandException withAdvice(String better) {
    return new CommandException(exit, String.valueOf(getMessage()), better);
  }

  /** Prints the message, and returns the exit code. */
  public int report(Console console) {
    String happened = String.valueOf(getMessage());
    if (!happened.isEmpty()) {
      console.warn("chord: " + happened);
    }
    if (!advice.isEmpty()) {
      console.warn(advice);
    }
    return exit.code;
  }
}
