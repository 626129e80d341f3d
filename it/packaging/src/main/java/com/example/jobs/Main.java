package com.example.jobs;

import jakarta.enterprise.inject.se.SeContainer;
import jakarta.enterprise.inject.se.SeContainerInitializer;
import java.util.ServiceConfigurationError;
import java.util.StringJoiner;

/** Runs a job for each argument, and prints one line: how each ended, or why none could start. */
public final class Main {
  private Main() {}

  public static void main(String[] names) {
    SeContainer container;
    try {
      container = SeContainerInitializer.newInstance().initialize();
    } catch (RuntimeException | ServiceConfigurationError e) {
      System.out.println(("did not start: " + e + " " + e.getCause()).replaceAll("\\s+", " "));
      return;
    }
    try (container) {
      Jobs jobs = container.select(Jobs.class).get();
      StringJoiner outcomes = new StringJoiner(", ");
      for (String name : names) {
        outcomes.add(name + ": " + jobs.run(name).exceptionally(Main::kind).join());
      }
      System.out.println(outcomes);
    }
  }

  private static String kind(Throwable failure) {
    return failure.getClass().getSimpleName();
  }
}
