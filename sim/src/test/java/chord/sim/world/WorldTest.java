package chord.sim.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import chord.core.id.Mark;
import chord.core.id.NodeId;
import chord.core.id.Peer;
import chord.core.port.Envelope;
import chord.core.port.Scheduler;
import chord.core.port.Store;
import chord.core.port.Transport;
import chord.core.rpc.RpcMessage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class WorldTest {
  private final World world = new World(1, Latency.constant(ofMillis(10)));
  private final List<String> log = new ArrayList<>();

  @Test
  void eventsRunByTimeThenInTheOrderTheyWereSet() {
    record Timed(int millis, int order) {}
    Random random = new Random(1);
    List<Timed> expected = new ArrayList<>();
    List<Timed> ran = new ArrayList<>();
    for (int order = 0; order < 5000; order++) {
      Timed timed = new Timed(random.nextInt(200), order);
      Scheduler.Timer timer = world.after(ofMillis(timed.millis()), () -> ran.add(timed));
      if (random.nextBoolean()) {
        timer.cancel();
      } else {
        expected.add(timed);
      }
    }
    world.runFor(ofSeconds(1));
    expected.sort(Comparator.comparing(Timed::millis));
    assertThat(ran).isEqualTo(expected);
  }

  @Test
  void timersOfAnyLengthRunOnTimeWhereverTheRunStops() {
    Random random = new Random(1);
    List<Long> due = new ArrayList<>();
    List<Long> ran = new ArrayList<>();
    for (int round = 0; round < 5000; round++) {
      long delay = random.nextLong(1L << random.nextInt(50));
      due.add(world.nanoTime() + delay);
      world.after(Duration.ofNanos(delay), () -> ran.add(world.nanoTime()));
      long step = random.nextLong(1L << random.nextInt(40));
      long stop = world.nanoTime() + step;
      world.runFor(Duration.ofNanos(step));
      assertThat(world.nanoTime()).isEqualTo(stop);
    }
    world.runFor(Duration.ofNanos(1L << 50));
    assertThat(ran).isEqualTo(due.stream().sorted().toList());
  }

  @Test
  void exceptionInAnEventEndsTheRun() {
    world.start("a").execute(() -> world.start("a"));
    assertThatThrownBy(() -> world.runFor(ofSeconds(1))).hasMessage("address in use: a");
  }

  @Test
  void pauseDefersEventsInOrder() {
    Host a = listening("a");
    Host b = listening("b");
    b.pause();
    b.after(ofMillis(5), () -> log.add("timer"));
    a.send("b", envelope(1));
    world.runFor(ofSeconds(1));
    assertThat(log).isEmpty();
    b.execute(() -> log.add("later"));
    b.resume();
    world.runFor(ofSeconds(1));
    assertThat(log).containsExactly("timer", "b got 1", "later");
  }

  @Test
  void envelopeNeverReachesALaterProcess() {
    Host b = listening("b");
    listening("a").send("b", envelope(1));
    b.crash(Host.Crash.MACHINE);
    listening("b");
    world.runFor(ofSeconds(1));
    assertThat(log).isEmpty();
  }

  @Test
  void deadProcessBreaksConnectionsAndRefusesNewOnes() {
    Host a = listening("a");
    Host b = listening("b");
    a.send("b", envelope(1));
    b.crash(Host.Crash.PROCESS);
    world.runFor(ofSeconds(1));
    a.send("b", envelope(2));
    a.send("b", envelope(3));
    world.runFor(ofSeconds(1));
    assertThat(log).containsExactly("a lost b", "a kept 2", "a kept 3", "a lost b");
  }

  @Test
  void partitionCutsOneWayAndSparesTheOwnAddress() {
    Host a = listening("a");
    Host b = listening("b");
    world.network().partition((from, to) -> from.equals("a"));
    a.send("b", envelope(1));
    b.send("a", envelope(2));
    a.send("a", envelope(3));
    world.runFor(ofSeconds(1));
    assertThat(log).containsExactly("a got 3", "a got 2");
  }

  @Test
  void envelopeMayArriveTwiceAndStillBeReportedBroken() {
    listening("b");
    world.network().setFaults(new Faults(0, 1, 0, Duration.ZERO, 1));
    listening("a").send("b", envelope(1));
    world.runFor(ofSeconds(1));
    assertThat(log).containsExactly("b got 1", "b got 1", "a lost b");
  }

  @Test
  void crashKeepsAnyPrefixOfUnsyncedTransactions() {
    assertThat(keptOfThree(Duration.ZERO, Duration.ZERO)).containsExactly(0, 1, 2, 3);
  }

  @Test
  void crashKeepsWhatWasAcknowledgedUnlessTheDiskLies() {
    assertThat(keptOfThree(ofMillis(10), Duration.ZERO)).containsExactly(3);
    assertThat(keptOfThree(ofMillis(10), ofSeconds(1))).containsExactly(0, 1, 2, 3);
  }

  private Set<Integer> keptOfThree(Duration crashAfter, Duration earlyBy) {
    Set<Integer> kept = new TreeSet<>();
    for (int trial = 0; trial < 50; trial++) {
      Disk disk = new Disk(world, ofMillis(10));
      disk.acknowledgeEarly(earlyBy);
      Host host = world.start("a");
      Store store = disk.open(host);
      for (byte n = 1; n <= 3; n++) {
        byte[] key = {n};
        store.submit(
            transaction -> {
              transaction.deleteRange(new byte[0], key);
              transaction.put(key, key);
              return key;
            },
            done -> {});
      }
      world.runFor(crashAfter);
      host.crash(Host.Crash.PROCESS);
      assertThat(disk.contents()).hasSizeLessThan(2);
      kept.add(disk.contents().isEmpty() ? 0 : (int) disk.contents().firstKey()[0]);
    }
    return kept;
  }

  private static Envelope envelope(long call) {
    Peer from = new Peer(new NodeId(1), "a", 1);
    return new Envelope(null, from, Mark.NONE, 0, null, call, false, new RpcMessage.Ping());
  }

  private Host listening(String address) {
    Host host = world.start(address);
    host.listen(
        new Transport.Receiver() {
          @Override
          public void receive(Envelope envelope) {
            log.add(address + " got " + envelope.call());
          }

          @Override
          public void unsent(Envelope envelope) {
            log.add(address + " kept " + envelope.call());
          }

          @Override
          public void broken(String other) {
            log.add(address + " lost " + other);
          }
        });
    return host;
  }
}
