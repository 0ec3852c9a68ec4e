package chord.sim.report;

import java.io.IOException;

/** A chart of a sheet. */
public interface Picture {
  /** The name of its file. */
  String name();

  /** What it shows, for whoever cannot see it. */
  String caption();

  byte[] toPng(Sheet sheet) throws IOException;
}
