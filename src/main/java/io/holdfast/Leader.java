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
 * com.acme.Outbox/relay/Leader/lease} override them; the most specific key wins. {@code
 * com.acme.Outbox/relay/Leader/enabled=false} switches one method off, and {@code
 * Leader/enabled=false} all of them. {@link UseLockManager} selects the manager, and {@link
 * LockName} injects the method's {@link Leadership}.
 *
 * <p>The injected {@code Leadership} tells whether this node leads. To find the leader from any
 * node, call {@link DistributedLock#info} on the lock of the same name: the leader is its holder,
 * and the other nodes are its waiters.
 *
 * <p>Nothing needs to inject the bean, but the container must discover it, so give it a scope. A
 * {@code @Dependent} instance, and a transaction on the method, last for as long as the method
 * runs. For that reason, give an EJB {@code @TransactionAttribute(NOT_SUPPORTED)}, and give a
 * singleton EJB bean-managed concurrency.
 *
 * <p>A new leader starts at once. If the method is a loop that sleeps between runs, two runs can
 * therefore be less than one period apart. At shutdown, the method can use the application's beans
 * until it returns. With requests in flight, Payara begins to stop the application about 2 s after
 * SIGTERM, and the leader runs until then.
 *
 * <p>Deployment fails, with the remedy, for:
 *
 * <ul>
 *   <li>a method with another signature, or one that is asynchronous or cannot be intercepted;
 *   <li>a session or conversation scope, a stateful EJB, or a method outside an EJB's local views;
 *   <li>an invalid name, a lease under 100 ms, or an unknown manager;
 *   <li>two methods with the same name and manager, or a {@link Locked} of that name on the method;
 *   <li>an injected {@code Leadership} whose name no method has.
 * </ul>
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
