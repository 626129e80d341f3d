package io.holdfast.it.faults.worker;

/**
 * The lines between a worker and its coordinator. A worker's line is a verb, a thread's name and
 * the verb's fields. A reply starts with that thread's name; an order is one word.
 */
public final class Protocol {
  /** An event for the history. */
  public static final String EVENT = "event";

  /** The thread has a valid hold, given as an event. */
  public static final String HOLDING = "holding";

  /** The last time at which the thread's holds were valid. */
  public static final String VALID_UNTIL = "until";

  /** Lock and token. The reply is the two counters. */
  public static final String READ = "read";

  /**
   * The holder of {@link Names#MIXED} has found its hold valid and will write. The reply is empty.
   */
  public static final String CHECKED = "checked";

  /** Lock, token and the two counters. The reply is empty. */
  public static final String WRITE = "write";

  /** The worker has started, or carried out an order. */
  public static final String DONE = "done";

  /** Stands for the counter that checks tokens, once it has refused to be read. */
  public static final long REFUSED = -1;

  /** What a worker can be told to do. */
  public enum Order {
    WORK,
    /** Finish the holds under way and take no more. */
    REST,
    /** Record how many threads and connections the manager has. */
    COUNT,
    /** Close the manager, and record what it leaves behind. */
    CLOSE
  }

  private Protocol() {}
}
