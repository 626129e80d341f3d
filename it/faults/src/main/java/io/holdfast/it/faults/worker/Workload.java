package io.holdfast.it.faults.worker;

import java.util.List;
import java.util.Random;

/** The threads of a worker, and the client that they share. */
interface Workload {
  /** One thread's work, repeated for as long as the worker is told to work. */
  interface Lane {
    /** Takes a lock a few times at most, and rests. */
    void round(Random random) throws Exception;
  }

  List<Lane> lanes();

  void close();
}
