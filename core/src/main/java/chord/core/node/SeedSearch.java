package chord.core.node;

import chord.core.Settings;
import chord.core.port.Event;
import chord.core.port.Message;
import chord.core.port.Ports;
import chord.core.rpc.Rpc;
import chord.core.rpc.RpcMessage.Unfounded;
import chord.core.rpc.RpcMessage.Welcome;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Finds the ring that a node with an empty store belongs in, by greeting its seeds in rounds.
 *
 * <p>If the seeds are of several rings, the oldest wins: a younger one was made by a founder that
 * had lost its disk. If all of them are new and were given the same seeds, the one whose address
 * sorts first founds the ring. That choice rests on the list alone, so no timing can make two of
 * them found one.
 */
final class SeedSearch {
  private static final int ROUNDS_BEFORE_NOTICE = 20;

  private final Rpc rpc;
  private final Ports ports;
  private final Settings settings;
  private final List<String> seeds;
  private final Consumer<Welcome> join;
  private final Runnable found;
  private final boolean mayFound;
  private final long noticeAt;
  private boolean noticed;

  /** A node that may not found a ring also keeps its seeds from founding one. */
  SeedSearch(
      Rpc rpc,
      Ports ports,
      Settings settings,
      List<String> seeds,
      boolean mayFound,
      Consumer<Welcome> join,
      Runnable found) {
    this.rpc = rpc;
    this.ports = ports;
    this.settings = settings;
    this.seeds = new ArrayList<>(seeds.stream().distinct().sorted().toList());
    this.mayFound = mayFound;
    this.join = join;
    this.found = found;
    this.noticeAt =
        ports.scheduler().nanoTime() + ROUNDS_BEFORE_NOTICE * settings.probeTimeout().toNanos() / 4;
  }

  void start() {
    if (mayFound && seeds.isEmpty()) {
      found.run();
      return;
    }
    if (mayFound) {
      rpc.offerToFound(seeds);
    }
    round();
  }

  private void round() {
    Broadcast.greet(rpc, seeds, this::decide);
  }

  /** Tries one more address from the next round on. */
  void alsoTry(String address) {
    if (!seeds.contains(address)) {
      seeds.add(address);
    }
  }

  /** The welcomes among the answers, those of the oldest ring first. */
  static List<Welcome> welcomes(Map<String, Message> answers) {
    return answers.values().stream()
        .filter(Welcome.class::isInstance)
        .map(Welcome.class::cast)
        .sorted(Comparator.comparingLong(welcome -> welcome.ringConfig().foundedAt()))
        .toList();
  }

  private void decide(Map<String, Message> answers) {
    List<Welcome> welcomes = welcomes(answers);
    if (!welcomes.isEmpty()) {
      join.accept(welcomes.get(0));
    } else if (mayFound && isFounder(answers)) {
      found.run();
    } else {
      if (!noticed && ports.scheduler().nanoTime() - noticeAt >= 0) {
        noticed = true;
        ports.events().report(Event.WAITING_FOR_SEEDS, obstacle(answers));
      }
      ports.scheduler().after(settings.probeTimeout().dividedBy(4), this::round);
    }
  }

  private boolean isFounder(Map<String, Message> answers) {
    return answers.get(seeds.get(0)) instanceof Unfounded founder
        && founder.peer().is(rpc.self())
        && answers.values().stream()
            .allMatch(answer -> answer instanceof Unfounded seed && seed.seeds().equals(seeds));
  }

  private String obstacle(Map<String, Message> answers) {
    List<String> silent =
        seeds.stream().filter(seed -> !(answers.get(seed) instanceof Unfounded)).toList();
    if (seeds.isEmpty()) {
      return "no --join was given, and no node of its ring has called yet";
    }
    return silent.isEmpty()
        ? seeds + " are all new, and will form a ring only if each is given that same --join"
        : "no answer yet from " + silent;
  }
}
