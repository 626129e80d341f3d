package com.example.unresolved.quarkus;

import io.quarkus.runtime.QuarkusApplication;
import io.quarkus.runtime.annotations.QuarkusMain;

/**
 * Ends an application that should have failed to start, so that its test fails and does not hang.
 */
@QuarkusMain
public class ExitOnceStarted implements QuarkusApplication {
  @Override
  public int run(String... arguments) {
    return 0;
  }
}
