package com.example.payara;

import static org.assertj.core.api.Assertions.assertThat;

import com.example.harness.Fleet;
import com.example.scenarios.FullPlatformScenarios;
import java.nio.file.Path;

class Payara7IT implements FullPlatformScenarios {
  private final Fleet fleet;

  Payara7IT() throws Exception {
    String jdk = System.getenv("NEWER_JDK");
    assertThat(jdk).as("NEWER_JDK, the home of a JDK 21 or later for Payara 7").isNotBlank();
    fleet = new Fleet("payara-7", directory -> new Payara(directory, 7, Path.of(jdk)));
  }

  @Override
  public Fleet fleet() {
    return fleet;
  }
}
