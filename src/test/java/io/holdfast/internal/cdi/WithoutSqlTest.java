package io.holdfast.internal.cdi;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.LockManager;
import io.holdfast.Locked;
import io.holdfast.testing.ChildJvm;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import java.util.List;
import org.jboss.weld.environment.se.Weld;
import org.jboss.weld.environment.se.WeldContainer;
import org.junit.jupiter.api.Test;

/** A container on a runtime made by jlink, which may lack the module that only fencing needs. */
class WithoutSqlTest {
  private static final String MODULES =
      "java.base,java.logging,java.naming,java.desktop,java.management,java.rmi,"
          + "java.transaction.xa,jdk.unsupported";

  @ApplicationScoped
  static class Job {
    @Inject LockManager locks;

    @Locked("job")
    public List<String> run() {
      return locks.currentHold().names();
    }
  }

  public static final class Program {
    private Program() {}

    public static void main(String[] args) {
      System.setProperty("holdfast.url", "memory:");
      Weld weld = new Weld().disableDiscovery().addExtension(new HoldfastExtension());
      try (WeldContainer container = weld.addBeanClass(Job.class).initialize()) {
        boolean sql = ModuleLayer.boot().findModule("java.sql").isPresent();
        System.out.println(
            "java.sql: " + sql + ", locked: " + container.select(Job.class).get().run());
      } catch (RuntimeException | LinkageError e) {
        System.out.println(e.toString().lines().findFirst().orElseThrow());
        throw e;
      }
    }
  }

  @Test
  void startsAndLocks() throws Exception {
    try (ChildJvm jvm = ChildJvm.start(List.of("--limit-modules", MODULES), Program.class)) {
      assertThat(jvm.readLine()).isEqualTo("java.sql: false, locked: [job]");
    }
  }
}
