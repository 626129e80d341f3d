package io.holdfast.it.faults.worker;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.it.faults.history.Event;
import io.holdfast.it.faults.history.History;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * A worker's line to the process that started it, which keeps the history and the counters. It runs
 * over standard input and output, so no network fault touches it.
 */
final class Coordinator {
  private final Map<String, CompletableFuture<String[]>> calls = new ConcurrentHashMap<>();
  private final BlockingQueue<String> orders = new LinkedBlockingQueue<>();

  Coordinator() {
    Thread reader = new Thread(this::listen, "coordinator");
    reader.setDaemon(true);
    reader.start();
  }

  String nextOrder() throws InterruptedException {
    return orders.take();
  }

  void record(Event event) {
    tell(Protocol.EVENT, History.format(event));
  }

  /** Sends a line that starts with the verb and the calling thread's name. */
  void tell(String verb, String rest) {
    byte[] line =
        (verb + "\t" + Thread.currentThread().getName() + "\t" + rest + "\n").getBytes(UTF_8);
    // One short write to a pipe arrives whole, even if the process is killed.
    System.out.write(line, 0, line.length);
    System.out.flush();
  }

  /** Sends a line and returns the fields of the reply. */
  String[] ask(String verb, Object... fields) {
    CompletableFuture<String[]> reply = new CompletableFuture<>();
    calls.put(Thread.currentThread().getName(), reply);
    tell(verb, History.line(fields));
    return reply.join();
  }

  private void listen() {
    try {
      new BufferedReader(new InputStreamReader(System.in, UTF_8)).lines().forEach(this::receive);
    } finally {
      // The coordinator has finished or died, and a worker must not outlive it.
      Runtime.getRuntime().halt(0);
    }
  }

  private void receive(String line) {
    String[] parts = line.split("\t", 2);
    CompletableFuture<String[]> call = calls.remove(parts[0]);
    if (call == null) {
      orders.add(line);
    } else {
      call.complete(parts[1].split("\t", -1));
    }
  }
}
