package chord.sim.scenario;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import chord.core.Routing;
import chord.sim.scenario.Scenario.Cue;
import chord.sim.scenario.Targets.Amount;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScenarioFileTest {
  @Test
  void readsAFileAsPeopleTypeAndSaveIt() {
    Scenario scenario =
        ScenarioFile.parse(
            "\uFEFF# A test\r\n\r\n  NODES = 1,000 # many\r\nProbe_Timeout:\t0.5 S\r\n"
                + "AT 40s: Restart\r\nat 10s kill\u00A030 %\r\nat 10s join 5 nodes");

    assertEquals(1000, scenario.nodes());
    assertEquals(Duration.ofMillis(500), scenario.settings().probeTimeout());
    assertEquals(
        List.of(
            new Action.Kill(new Amount(0, 0.3)),
            new Action.Join(new Amount(5, 0)),
            new Action.Restart(Amount.ALL)),
        scenario.cues().stream().map(Cue::action).toList());
  }

  @Test
  void readsNamesRoutingAndSkew() {
    Scenario scenario =
        ScenarioFile.parse(
            """
            nodes 8
            Routing: Flexible
            table_size 12
            skew Zipf 0.99
            at 1s join 1
            at 2s partition nodes N1,n3 .. n5 and n8
            at 3s kill the owner of k7
            """);

    assertEquals(Routing.FLEXIBLE, scenario.settings().routing());
    assertEquals(12, scenario.settings().tableSize());
    assertEquals(0.99, scenario.load().skew());
    assertEquals(
        new Action.Partition(new Targets.Named(BitSet.valueOf(new long[] {0b100111010}))),
        scenario.cues().get(1).action());
    assertEquals(new Action.Kill(new Targets.OwnerOf(7)), scenario.cues().get(2).action());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          replcas 3              | unknown setting 'replcas'; did you mean 'replicas'?
          colour blue            | use one of: ap-copies, ap-keys, at, crashes, duration
          at 5s partiton         | did you mean 'partition'?
          latency exponental 5ms | did you mean 'exponential'?
          latency 9ms..2ms       | put the shorter time first
          kill 30%               | needs a time, as in 'at 30s kill 30%'
          at 5s                  | expected a time and an action
          at 5s kill             | but found nothing
          at 5s kill 130%        | more than 100%
          at 5s heal 3           | nothing may follow 'heal'
          at 1m heal             | the run is over by then
          at 5s kill n50         | there is no node n50; the nodes are n0 to n49
          at 5s stop n8..n2      | put the lower number first
          at 5s kill n1 bob      | or which (n3, n5..n8 or owner of k0), but found 'bob'
          at 5s kill node 3      | or which (n3, n5..n8 or owner of k0), but found 'node'
          at 5s join n3          | expected how many nodes
          at 5s kill owner       | as in 'owner of k0'
          at 5s kill owner of k1000 | the keys are k0 to k999
          at 5s restart owner of k1 | a node that is down owns no key
          routing flexibel       | did you mean 'flexible'?
          routing kademlia       | use one of: bidirectional, chord, flexible
          table-size 20          | no effect without 'routing flexible'
          skew 0,99              | expected an exponent
          skew 99                | out of range: use 0 to 4
          nodes 7                | already set on line 1
          keys 1,5               | expected a whole number
          loss 0.1               | expected a percentage
          duration 60            | expected a time
          crashes 10%            | needs a 'lifetime'
          ap-copies 1            | needs 'ap-keys'
          stabilize-every 0s     | shorter than 10ms
          keys 99999999999999999999 | out of range: use 1 to 1,000,000
          duration 99999999999999h  | longer than 30d
          requests 1000000/s     | 60,000,000 requests; the limit is 5,000,000
          lifetime 10ms          | replaced by churn
          duration 30d           | rounds of maintenance
          sample-every 10ms      | 6,000 samples
          """)
  void namesAMistakeWithItsLine(String line, String advice) {
    String message =
        assertThrows(ScenarioException.class, () -> ScenarioFile.parse("nodes 50\n\n" + line))
            .toString();

    assertTrue(message.contains("line 3: ") && message.contains(advice), message);
  }

  @ParameterizedTest
  @CsvSource({"outage, 50", "partition, 60", "churn, 10000", "both-kinds, 10", "healing, 16"})
  void readsTheExamples(String name, int nodes) throws IOException {
    assertEquals(nodes, ScenarioFile.read(Path.of("../examples", name + ".scenario")).nodes());
  }
}
