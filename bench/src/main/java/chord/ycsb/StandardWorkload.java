package chord.ycsb;

import java.util.Properties;
import site.ycsb.workloads.CoreWorkload;

/** YCSB's workloads A to F, whose files are not in its jar. */
public enum StandardWorkload {
  A("zipfian", "read", 50, "update"),
  B("zipfian", "read", 95, "update"),
  C("zipfian", "read", 100, "update"),
  D("latest", "read", 95, "insert"),
  E("zipfian", "scan", 95, "insert"),
  F("zipfian", "read", 50, "readmodifywrite");

  private final String distribution;
  private final String read;
  private final int readPercent;
  private final String write;

  StandardWorkload(String distribution, String read, int readPercent, String write) {
    this.distribution = distribution;
    this.read = read;
    this.readPercent = readPercent;
    this.write = write;
  }

  /** With the 1,000 records and 1,000 operations of YCSB's files. */
  public Properties properties() {
    Properties properties = new Properties();
    properties.setProperty("workload", CoreWorkload.class.getName());
    properties.setProperty("recordcount", "1000");
    properties.setProperty("operationcount", "1000");
    properties.setProperty("requestdistribution", distribution);
    properties.setProperty("maxscanlength", "100");
    // These two are not 0 by default.
    properties.setProperty("readproportion", "0");
    properties.setProperty("updateproportion", "0");
    properties.setProperty(read + "proportion", Double.toString(readPercent / 100.0));
    properties.setProperty(write + "proportion", Double.toString((100 - readPercent) / 100.0));
    return properties;
  }
}
