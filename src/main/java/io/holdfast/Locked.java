package io.holdfast;

import jakarta.enterprise.util.Nonbinding;
import jakarta.interceptor.InterceptorBinding;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method under a distributed lock. It goes on a method, a class or a stereotype, and
 * mistakes in it fail the deployment.
 *
 * <pre><code>
 * &#64;Locked("stock:#{order.sku}")
 * &#64;Transactional
 * public void place(Order order) {
 *   stock.take(order.sku(), locks.currentHold().token());
 * }
 * </code></pre>
 *
 * <p>The lock is taken after security checks, and outside transactions and Fault Tolerance. Inside
 * a caller's transaction it is kept until that has ended too, and a hold that is not valid at
 * commit rolls the transaction back. A method that returns {@code CompletionStage} or Mutiny's
 * {@code Uni} waits without blocking, never re-enters, and holds the lock until its result ends.
 *
 * <p>The caller gets {@link LockBusyException} if the wait ends while the lock is busy, {@link
 * LockUnavailableException} if Redis gives no answer or the container is stopping, and {@link
 * LockLostException} if the hold ended before the method did. The method's own exceptions pass
 * through unchanged, with a loss attached as suppressed.
 *
 * <p>In every text member, <code>${key}</code> and <code>${key:default}</code> come from
 * MicroProfile Config. Config also overrides members: first {@code
 * com.acme.Orders/place/Locked/waitTime}, then {@code com.acme.Orders/Locked/waitTime}. Durations
 * read {@code 500ms}, {@code 30s}, {@code 2 min}, {@code 1h} or {@code PT30S}.
 */
@Documented
@Inherited
@InterceptorBinding
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Locked {

  /**
   * Templates for the lock's name; several make a multi-lock. <code>#{order.id}</code> reads a
   * parameter by name and <code>#{0.id}</code> by position, through getters, accessors or public
   * fields. <code>#{items[*].sku}</code> makes one name for each element. With no template the name
   * is the bean's class name, shared by its methods as with {@code synchronized}.
   */
  @Nonbinding
  String[] value() default {};

  /** Whether the call excludes all others, or only writers. */
  @Nonbinding
  Mode mode() default Mode.WRITE;

  /** Whether callers are served first come, first served across JVMs. */
  @Nonbinding
  boolean fair() default false;

  /** How many calls may run at once; more than one makes the lock a semaphore. */
  @Nonbinding
  int permits() default 1;

  /**
   * How long to wait for a busy lock: a duration or {@code forever}. By default {@code
   * holdfast.wait}, or zero with {@link OnBusy#SKIP}.
   */
  @Nonbinding
  String waitTime() default "";

  /** A fixed lease, counted from the grant. By default the hold is renewed while the call runs. */
  @Nonbinding
  String leaseTime() default "";

  /**
   * The least time the lock stays taken, counted from the grant. The call returns as usual, and the
   * lock stays taken, for the same thread too, through an exception, a shutdown or a crash. It
   * keeps a short scheduled job from running again on a node whose clock is a little behind.
   */
  @Nonbinding
  String holdAtLeast() default "";

  /** What happens when the wait ends and the lock is still busy. */
  @Nonbinding
  OnBusy onBusy() default OnBusy.THROW;

  /** The side of a lock that a call takes. */
  enum Mode {
    /** Excludes every other holder. */
    WRITE,
    /** Shares the lock with other readers. */
    READ
  }

  /** What a call does about a busy lock. */
  enum OnBusy {
    /** Throws {@link LockBusyException}. */
    THROW,
    /**
     * Returns without running the method. It needs a name, and a method that returns {@code void},
     * {@code Optional} (then empty) or an asynchronous form of those.
     */
    SKIP
  }
}
