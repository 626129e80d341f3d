package com.example.ee;

import com.example.probes.Guarded;
import com.example.probes.Stage;
import jakarta.annotation.PostConstruct;
import jakarta.annotation.PreDestroy;
import jakarta.ejb.Singleton;
import jakarta.ejb.Startup;
import jakarta.inject.Inject;

/** Calls a locked method as early and as late as an EJB can. */
@Singleton
@Startup
public class FarewellEjb {
  @Inject Guarded guarded;

  @PostConstruct
  void start() {
    Stage.outcome("ejb-startup", () -> guarded.lock("farewell-ejb", () -> {}));
  }

  @PreDestroy
  void stop() {
    Stage.outcome("ejb-pre-destroy", () -> guarded.lock("farewell-ejb", () -> {}));
  }
}
