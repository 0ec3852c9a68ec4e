package chord.bench.cluster;

import chord.client.Outcome;
import chord.load.Load;
import chord.load.LoadOperation;
import chord.load.Result;
import chord.proto.v1.BatchPutResponse;
import chord.proto.v1.PutResult;
import java.io.IOException;
import java.time.Duration;

/** The ways in which the benchmark runs a load. */
public final class Loads {
  /** How long the requests that are in flight at the end may take. */
  public static final Duration PATIENCE = Duration.ofSeconds(15);

  private Loads() {}

  public static Result runFor(Duration time, Load load) throws InterruptedException {
    load.await(time);
    return load.finish(PATIENCE);
  }

  /**
   * Makes each of so many writes once, for as long as they make progress. Throws unless all
   * succeed.
   */
  public static void fill(int writes, int inFlight, LoadOperation write)
      throws IOException, InterruptedException {
    Load load = Load.sweep(writes, inFlight, write);
    long done = -1;
    while (load.ops() > done) {
      done = load.ops();
      load.await(PATIENCE);
    }
    Result result = load.finish(Duration.ZERO);
    if (result.ops() < writes) {
      throw new IOException("could not write the keys: " + reason(result));
    }
  }

  /** Throws unless chord has carried out every write of a batch. */
  public static void checkWritten(Outcome<BatchPutResponse> batch) {
    for (PutResult result : batch.orThrow().getResultsList()) {
      if (!result.hasVersion()) {
        throw new IllegalStateException("a write of a batch failed: " + result);
      }
    }
  }

  /** Why requests failed. */
  public static String reason(Result result) {
    return result.firstError().map(Throwable::toString).orElse("no answer in time");
  }
}
