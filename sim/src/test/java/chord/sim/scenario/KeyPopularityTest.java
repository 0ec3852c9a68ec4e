package chord.sim.scenario;

import static org.junit.jupiter.api.Assertions.assertEquals;

import chord.core.replication.Key;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyPopularityTest {
  @Test
  void keysAreDrawnByZipfsLaw() {
    List<Key> keys = IntStream.range(0, 3).mapToObj(ScenarioClients::key).toList();
    KeyPopularity popularity = new KeyPopularity(keys, 1);
    RandomGenerator random = new SplittableRandom(1);
    List<Key> drawn = Stream.generate(() -> popularity.draw(random)).limit(110_000).toList();

    // 1, 1/2 and 1/3 are as 6, 3 and 2.
    assertEquals(60_000.0, Collections.frequency(drawn, keys.get(0)), 600);
    assertEquals(30_000.0, Collections.frequency(drawn, keys.get(1)), 600);
    assertEquals(20_000.0, Collections.frequency(drawn, keys.get(2)), 600);
  }
}
