package chord.core.table.engine;

import chord.core.Settings;
import chord.core.port.Message;
import chord.core.replication.Allowance;
import chord.core.replication.KeyRecord;
import chord.core.replication.Outcome;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Lets work into a stage while it fits. Nobody knows the size of an answer beforehand, so a read or
 * an update is charged what its kind has lately brought back.
 */
final class Intake {
  private static final int MEMORY = 8;

  private final Allowance allowance;
  private int usualItem;
  private int usualPage;

  Intake(Settings settings) {
    this.allowance = new Allowance(settings.requestLimit(), settings.byteLimit());
  }

  /** Returns the way to answer, which frees the room; null if there is none. */
  <T> @Nullable Consumer<T> admit(int weight, Consumer<T> reply) {
    if (!allowance.take(weight)) {
      return null;
    }
    return answer -> {
      allowance.giveBack(weight);
      reply.accept(answer);
    };
  }

  int usualItem() {
    return usualItem;
  }

  int usualPage() {
    return usualPage;
  }

  void note(Message answer) {
    if (answer instanceof Outcome.Found || answer instanceof Outcome.NotFound) {
      int bytes = answer instanceof Outcome.Found found ? found.value().bytes().size() : 0;
      usualItem += (bytes - usualItem) / MEMORY;
    } else if (answer instanceof TableAnswer.Updated updated) {
      usualItem += (updated.item().size() - usualItem) / MEMORY;
    } else if (answer instanceof Outcome.Listing listing) {
      int bytes = listing.records().stream().mapToInt(KeyRecord::weight).sum();
      usualPage += (bytes - usualPage) / MEMORY;
    }
  }

  int inFlight() {
    return allowance.requests();
  }
}
