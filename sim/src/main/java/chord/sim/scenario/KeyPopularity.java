package chord.sim.scenario;

import chord.core.replication.Key;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;

/** Draws keys by Zipf's law: the key of rank r, from 1 on, has the weight 1 / r^skew. */
final class KeyPopularity {
  private final List<Key> keys;

  /** For each key, the sum of the weights up to and including its own. */
  private final double[] sums;

  KeyPopularity(List<Key> keys, double skew) {
    this.keys = keys;
    this.sums = new double[keys.size()];
    double sum = 0;
    for (int index = 0; index < sums.length; index++) {
      sum += StrictMath.pow(index + 1, -skew);
      sums[index] = sum;
    }
  }

  Key draw(RandomGenerator random) {
    int found = Arrays.binarySearch(sums, random.nextDouble(sums[sums.length - 1]));
    return keys.get(found >= 0 ? found + 1 : -found - 1);
  }
}
