package io.holdfast.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.bench.Workload.Network;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** Times a new JVM from the start of {@code main} until it holds its first lock. */
public final class FirstLock {
  private FirstLock() {}

  static void run(Options options, Servers servers, Report report)
      throws IOException, InterruptedException {
    Map<Contender, List<Double>> millis = new EnumMap<>(Contender.class);
    for (int round = 0; round < options.rounds(); round++) {
      for (Contender contender : options.among(List.of(Contender.values()))) {
        millis
            .computeIfAbsent(contender, c -> new ArrayList<>())
            .add(inNewJvm(contender, servers.address(Network.DIRECT)));
      }
    }
    millis.forEach(
        (c, times) ->
            report.set(Report.Table.LIBRARIES, c.title, "First lock, ms", Spread.of(times)));
  }

  private static double inNewJvm(Contender contender, Address address)
      throws IOException, InterruptedException {
    Process jvm =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                FirstLock.class.getName(),
                contender.name(),
                String.valueOf(address.port()))
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    String output = new String(jvm.getInputStream().readAllBytes(), UTF_8);
    if (jvm.waitFor() != 0) {
      throw new IOException(contender.title + " could not take its first lock: " + output);
    }
    return Long.parseLong(output.strip()) / 1e6;
  }

  /** Takes a lock with the given contender on the given port, and prints the nanoseconds. */
  public static void main(String[] arguments) {
    long began = System.nanoTime();
    Address address = new Address(Integer.parseInt(arguments[1]), false);
    try (Client client = Contender.valueOf(arguments[0]).connect(address, 1)) {
      Client.Mutex mutex = client.mutex(Client.Kind.PLAIN, "startup");
      mutex.lock().run();
      System.out.println(System.nanoTime() - began);
      mutex.unlock().run();
    }
  }
}
