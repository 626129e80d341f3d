package com.example.payara;

import com.example.harness.Commands;
import com.example.harness.Fleet;
import com.example.scenarios.FullPlatformScenarios;

class Payara6IT implements FullPlatformScenarios {
  private final Fleet fleet;

  Payara6IT() throws Exception {
    fleet = new Fleet("payara-6", directory -> new Payara(directory, 6, Commands.JDK));
  }

  @Override
  public Fleet fleet() {
    return fleet;
  }
}
