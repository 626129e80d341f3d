package com.example.ee;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/**
 * Fences in the second data source, by the server's, the application's and the module's JNDI name.
 */
@ApplicationScoped
public class Archive {
  @Locked("#{name}")
  @Fenced("jdbc/archive")
  @Transactional
  public void byServersName(String name, Runnable work) {
    work.run();
  }

  @Locked("#{name}")
  @Fenced("java:app/env/archive")
  @Transactional
  public void byApplicationsName(String name, Runnable work) {
    work.run();
  }

  @Locked("#{name}")
  @Fenced("java:module/env/archive")
  @Transactional
  public void byModulesName(String name, Runnable work) {
    work.run();
  }
}
