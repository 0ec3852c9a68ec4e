package chord.proto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class HostPortTest {
  @ParameterizedTest
  @CsvSource({
    "127.0.0.1:80, 127.0.0.1:80",
    "' seed ', seed:4170",
    "ring_node_1:1, ring_node_1:1",
    "[::1]:80, [::1]:80",
    "[::1], [::1]:4170",
    "::1, [::1]:4170",
    "[fe80::1%eth0]:80, [fe80::1%eth0]:80"
  })
  void readsEveryFormAndWritesOneItCanReadBack(String text, String written) {
    assertThat(HostPort.parse(text)).hasToString(written).isEqualTo(HostPort.parse(written));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "4171", ":80", "a:", "a:b", "a:65536", "a b", "http://a:80", "[a]:80", "[::1"})
  void refusesWhatIsNoAddress(String text) {
    assertThatIllegalArgumentException().isThrownBy(() -> HostPort.parse(text));
  }
}
