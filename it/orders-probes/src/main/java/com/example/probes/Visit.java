package com.example.probes;

import jakarta.enterprise.context.RequestScoped;

/** State that only the caller's own request context has. */
@RequestScoped
public class Visit {
  private volatile String visitor = "nobody";

  public String visitor() {
    return visitor;
  }

  public void begin(String visitor) {
    this.visitor = visitor;
  }
}
