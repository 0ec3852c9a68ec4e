package chord.core.replication;

import chord.core.Settings;
import chord.core.port.Message;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets commands into a stage for as long as they fit its allowance. A read is charged what reads
 * have lately brought back, since nobody knows the size of a value before it has been fetched.
 */
public final class Admission {
  private static final int MEMORY = 8;

  private final Allowance allowance;
  private final int pageBytes;
  private int usualRead;
  private long admitted;

  public Admission(Settings settings) {
    this.allowance = new Allowance(settings.requestLimit(), settings.byteLimit());
    this.pageBytes = settings.pageBytes();
  }

  /** Returns the way to answer the command, which frees its room; null if there is none. */
  public <M extends Message> @Nullable Consumer<M> admit(Command command, Consumer<M> reply) {
    int weight = weigh(command);
    if (!allowance.take(weight)) {
      return null;
    }
    admitted++;
    return answer -> {
      allowance.giveBack(weight);
      if (answer instanceof Outcome.Found || answer instanceof Outcome.NotFound) {
        noteRead(answer instanceof Outcome.Found found ? found.value().bytes().size() : 0);
      } else if (answer instanceof Outcome.Edited edited) {
        noteRead(edited.value().bytes().size());
      }
      reply.accept(answer);
    };
  }

  /** How many commands have been let in and not yet answered. */
  public int commands() {
    return allowance.requests();
  }

  /** How many commands have ever been let in. */
  public long admitted() {
    return admitted;
  }

  private void noteRead(int size) {
    usualRead += (size - usualRead) / MEMORY;
  }

  private int weigh(Command command) {
    if (command instanceof Command.Update update) {
      return KeyRecord.weight(update.key(), update.value());
    }
    if (command instanceof Command.Modify modify) {
      int carried = modify.edit() instanceof Edit.Touch ? usualRead : modify.edit().size();
      return KeyRecord.weight(modify.key(), null) + carried;
    }
    int expected = command instanceof Command.ListFrom ? pageBytes : usualRead;
    return KeyRecord.weight(command.key(), null) + expected;
  }
}
