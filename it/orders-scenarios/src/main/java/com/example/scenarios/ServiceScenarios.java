package com.example.scenarios;

import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;

/** Everything that must hold on every runtime. */
public interface ServiceScenarios
    extends OrderScenarios,
        TransferScenarios,
        RestScenarios,
        TransactionScenarios,
        FenceScenarios,
        ManagerScenarios,
        AsyncScenarios,
        FaultToleranceScenarios,
        WatchdogScenarios,
        OperationsScenarios,
        EditScenarios,
        LeaderScenarios,
        ShutdownScenarios {
  @BeforeAll
  default void startFleet() throws Exception {
    fleet().start();
  }

  @AfterAll
  default void stopFleet() {
    fleet().stop();
  }
}
