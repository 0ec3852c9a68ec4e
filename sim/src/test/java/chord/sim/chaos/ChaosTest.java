package chord.sim.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import chord.sim.chaos.fault.Break;
import chord.sim.history.Operation;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class ChaosTest {
  private record Sabotage(long seed, Break rule) {}

  /** Several tests look at the same runs. */
  private static final Map<Sabotage, List<String>> VIOLATIONS = new ConcurrentHashMap<>();

  @Test
  void firstHundredSeedsKeepEveryPromiseAndRunEveryRarePath() {
    Campaign.Summary campaign = Campaign.run(1, 100, null, () -> {});

    assertThat(campaign.failures()).as("replay with: ./chord-sim chaos --seed S --trace").isEmpty();
    assertThat(Campaign.RARE_PATHS).allMatch(path -> campaign.events().get(path) > 0);
    assertThat(campaign.results().get(Operation.Result.OK))
        .isGreaterThan(campaign.operations() / 2);
    assertThat(campaign.indexQueries()).isGreaterThan(campaign.seeds());
    assertThat(campaign.transactions().values()).allMatch(count -> count > campaign.seeds());
    assertThat(campaign.alwaysWritable().values()).allMatch(count -> count > campaign.seeds());
    assertThat(campaign.lostMajorities()).isLessThan(campaign.seeds() / 5);
  }

  /** The checks at rest would catch it too, so this asks for the history's own verdict. */
  @Test
  void itemMissingFromAnIndexQueryIsSeenInTheHistory() {
    long seeds =
        LongStream.rangeClosed(1, 20)
            .filter(
                seed ->
                    violations(seed, Break.ENTRIES)
                        .toString()
                        .contains("0 times what matched throughout"))
            .limit(3)
            .count();

    assertThat(seeds).isEqualTo(3);
  }

  /** Other checks may catch these first, so this asks for the verdict of the one that is meant. */
  @ParameterizedTest
  @CsvSource({
    "INTENT, Not strictly serializable",
    "COMMIT, Not strictly serializable",
    "COMMIT, the bank should hold",
    "HINT, and all that supersede it",
    "SIBLING, and all that supersede it",
    "CONTEXT, which is superseded by"
  })
  void brokenRuleIsSeenByItsOwnCheck(Break rule, String verdict) {
    assertThat(
            LongStream.rangeClosed(1, 100)
                .anyMatch(seed -> violations(seed, rule).toString().contains(verdict)))
        .isTrue();
  }

  /**
   * The true share is about a third. The bound leaves room for any change to reshuffle the seeds.
   */
  @Test
  void ignoredPromisesAreCaughtOften() {
    assertThat(seedsThatCatch(Break.PROMISE, 40).limit(6)).hasSize(6);
  }

  /** Each of these once found a bug. A change to the protocol may send them down other paths. */
  @ParameterizedTest
  @ValueSource(
      longs = {680, 1756, 2044, 3385, 3665, 4268, 4331, 4487, 5101, 5735, 6806, 7461, 8434, 9194})
  void seedThatOnceFailedPasses(long seed) {
    assertThat(ChaosRun.run(seed, null).violations()).isEmpty();
  }

  /** These seeds are among those that must pass with nothing broken. */
  @ParameterizedTest
  @EnumSource(Break.class)
  void brokenRuleIsCaught(Break rule) {
    assertThat(seedsThatCatch(rule, 100).findFirst()).isPresent();
  }

  private static LongStream seedsThatCatch(Break rule, int last) {
    return LongStream.rangeClosed(1, last).filter(seed -> !violations(seed, rule).isEmpty());
  }

  private static List<String> violations(long seed, Break rule) {
    return VIOLATIONS.computeIfAbsent(
        new Sabotage(seed, rule), run -> ChaosRun.run(seed, rule).violations());
  }
}
