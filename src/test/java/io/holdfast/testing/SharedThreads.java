package io.holdfast.testing;

import java.util.concurrent.Executor;

/** Threads that run one caller after another, for the length of one test. */
interface SharedThreads extends Executor {
  /** How many callers can run at once. Further ones queue. */
  int size();

  /** Lets the threads go, and waits for the callers that still run. */
  void close() throws InterruptedException;
}
