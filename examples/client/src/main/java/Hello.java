import chord.client.ChordClient;

/** Uses a running ring: mvn -q compile exec:exec [-Dpeer=ADDR] */
public class Hello {
  public static void main(String[] peers) {
    try (ChordClient chord = ChordClient.connect(peers)) {
      chord.put("greeting", "hello from Java").orThrow();
      System.out.println(chord.get("greeting").orThrow().getValue().toStringUtf8());
    }
  }
}
