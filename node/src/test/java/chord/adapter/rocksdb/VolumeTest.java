package chord.adapter.rocksdb;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VolumeTest {
  @ParameterizedTest
  @CsvSource({"24, 12", "200, 64", "1000, 250", "16384, 512", "24000, 750", "1000000, 1024"})
  void volumeIsFullOnceLessThanItsReserveIsFree(long sizeMib, long reserveMib) {
    assertThat(new Volume(sizeMib << 20, () -> reserveMib << 20).isFull()).isFalse();
    assertThat(new Volume(sizeMib << 20, () -> (reserveMib << 20) - 1).isFull()).isTrue();
  }
}
