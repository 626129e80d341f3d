package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import org.eclipse.microprofile.config.ConfigProvider;
import org.eclipse.microprofile.config.spi.ConfigProviderResolver;
import org.jboss.weld.junit5.auto.AddExtensions;
import org.jboss.weld.junit5.auto.EnableAutoWeld;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A test as an application would write it. */
@Isolated("sets a system property")
@EnableAutoWeld
@AddExtensions(HoldfastExtension.class)
class WeldJunitTest {
  @Inject Orders orders;

  @ApplicationScoped
  static class Orders {
    @Inject LockManager locks;

    @Locked("stock:#{sku}")
    public int place(String sku) {
      return locks.getLock("stock:" + sku).getHoldCount();
    }
  }

  @BeforeAll
  static void configure() {
    System.setProperty("holdfast.url", "memory:");
  }

  @AfterAll
  static void unconfigure() {
    System.clearProperty("holdfast.url");
    ConfigProviderResolver.instance().releaseConfig(ConfigProvider.getConfig());
  }

  @Test
  void locksWithTheExtensionAddedByHand() {
    assertThat(orders.place("tea")).isEqualTo(1);
  }
}
