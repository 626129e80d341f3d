package io.holdfast;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Runs a bean's method on one node at a time, as {@link LockManager#lead(String, Leadership.Task)}
 * runs a task. The method returns {@code void}, and takes a {@link Hold} or nothing.
 *
 * <pre><code>
 * &#64;Leader("outbox")
 * public void relay(Hold hold) throws InterruptedException {
 *   while (hold.isValid()) {
 *     send(outbox.next());
 *   }
 * }
 * </code></pre>
 *
 * <p>The node stands for election after the application's {@code Startup} observers, and steps down
 * before its {@code Shutdown} observers. The method runs on a thread of its own, through the bean's
 * interceptors, and in a request context that ends when it returns. A call that the application
 * makes itself takes no lock.
 *
 * <p>Members take {@code ${key}} and {@code ${key:default}}, and settings such as {@code
 * com.acme.Outbox/relay/Leader/lease} override them. {@code
 * com.acme.Outbox/relay/Leader/enabled=false} switches one method off, and {@code
 * Leader/enabled=false} all of them. {@link UseLockManager} selects the manager, and {@link
 * LockName} injects the method's {@link Leadership}.
 */
@Documented
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.METHOD)
public @interface Leader {

  /** The name of the lock that the leader holds. */
  String value();

  /**
   * The renewed lease, such as {@code 5s}: how long a dead leader keeps the others waiting. Empty
   * means the shorter of 10 s and {@code holdfast.lease}.
   */
  String lease() default "";
}
