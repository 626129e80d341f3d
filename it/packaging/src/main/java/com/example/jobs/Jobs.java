package com.example.jobs;

import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CompletableFuture;

/** The application's one bean. */
@ApplicationScoped
public class Jobs {
  /** An asynchronous method never re-enters, so a second interceptor would find the lock busy. */
  @Locked(value = "#{name}", waitTime = "0")
  public CompletableFuture<String> run(String name) {
    return CompletableFuture.completedFuture("ran");
  }
}
