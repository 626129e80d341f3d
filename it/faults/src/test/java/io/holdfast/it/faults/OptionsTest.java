package io.holdfast.it.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.it.faults.servers.Topology;
import java.util.Properties;
import org.junit.jupiter.api.Test;

class OptionsTest {
  @Test
  void topologiesAreReadAsPeopleTypeThem() {
    assertThat(with("faults.topology", " Sentinel-Acks , CLUSTER,cluster\n").topologies())
        .containsExactly(Topology.SENTINEL_ACKS, Topology.CLUSTER);
    assertThat(with("faults.topology", "").topologies()).containsExactly(Topology.values());
  }

  @Test
  void aBadValueIsRefusedWithWhatWouldDo() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> with("faults.topology", "ring"))
        .withMessageContainingAll("'ring'", "sentinel-acks");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> with("faults.seconds", "3m"))
        .withMessage("faults.seconds must be a whole number, not '3m'");
  }

  private static Options with(String key, String value) {
    Properties properties = new Properties();
    properties.setProperty(key, value);
    return Options.from(properties);
  }
}
