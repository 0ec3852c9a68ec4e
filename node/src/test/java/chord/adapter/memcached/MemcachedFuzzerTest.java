package chord.adapter.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThatCode;

import java.util.Random;
import org.junit.jupiter.api.Test;

class MemcachedFuzzerTest {
  private static final byte[] TELLING = " \r\n\0-09\u0080".getBytes(ISO_8859_1);

  @Test
  void damagedScriptsGetTheSameRepliesHoweverTheyArrive() {
    for (int seed = 0; seed < 1000; seed++) {
      Random random = new Random(seed);
      byte[] input = MemcachedFuzzer.input(seed);
      for (int damage = random.nextInt(6); damage > 0; damage--) {
        input[random.nextInt(input.length)] = TELLING[random.nextInt(TELLING.length)];
      }

      assertThatCode(() -> MemcachedFuzzer.fuzzerTestOneInput(input))
          .as("seed %d", seed)
          .doesNotThrowAnyException();
    }
  }
}
