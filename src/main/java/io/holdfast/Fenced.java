package io.holdfast;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Makes the database refuse a stale holder of a {@link Locked} method's lock, with no change to the
 * method's entities or queries. It goes on a method, a class or a stereotype.
 *
 * <pre><code>
 * &#64;Locked({"account:#{from}", "account:#{to}"})
 * &#64;Fenced
 * &#64;Transactional
 * public void transfer(long from, long to, long cents) { ... }
 * </code></pre>
 *
 * <p>Before the body runs, the hold's tokens are recorded in the method's JTA transaction, as by
 * {@link Hold#fence}. The application creates the table:
 *
 * <pre>
 * CREATE TABLE holdfast_fence (id CHAR(64) PRIMARY KEY, token BIGINT NOT NULL)
 * </pre>
 *
 * <p>If that step fails, the body does not run and the transaction rolls back. The caller gets
 * {@link LockLostException} if a later holder has been there, and {@link LockBusyException} if
 * another transaction keeps a row for longer than {@code holdfast.wait}. Any other failure of the
 * database, such as a serialization failure, is an {@link IllegalStateException} with the {@code
 * SQLException} as its cause. A call with no active transaction throws {@link
 * IllegalStateException} too.
 *
 * <p>The deployment fails if there is no {@code @Locked} or no data source, and for a read lock, a
 * semaphore or an asynchronous method. On a class, it applies to the methods that are locked.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Fenced {

  /**
   * The JNDI or bean name of the JTA data source that the method works with. By default {@code
   * holdfast.fence.datasource}, or else the application's one {@code @Default DataSource} bean.
   */
  String value() default "";
}
