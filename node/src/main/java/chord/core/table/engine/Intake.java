package chord.core.table.engine;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.replication.Allowance;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets work into a stage while it fits. Each piece is also charged what answers have lately held.
 */
final class Intake {
  private static final int MEMORY = 8;

  private final Allowance allowance;
  private int usualAnswer;

  Intake(Settings settings) {
    this.allowance = new Allowance(settings.requestLimit(), settings.byteLimit());
  }

  /** Returns the way to answer, which frees the room; null if there is none. */
  <T> @Nullable Consumer<T> admit(int bytes, Consumer<T> reply) {
    int weight = bytes + usualAnswer;
    if (!allowance.take(weight)) {
      return null;
    }
    return answer -> {
      allowance.giveBack(weight);
      reply.accept(answer);
    };
  }

  void note(Message answer) {
    int bytes = 0;
    if (answer instanceof Outcome.Found found) {
      bytes = found.value().bytes().size();
    } else if (answer instanceof TableAnswer.Updated updated) {
      bytes = updated.item().size();
    } else if (answer instanceof Outcome.Listing listing) {
      bytes = listing.records().stream().mapToInt(KeyRecord::weight).sum();
    }
    usualAnswer += (bytes - usualAnswer) / MEMORY;
  }

  int inFlight() {
    return allowance.requests();
  }
}
