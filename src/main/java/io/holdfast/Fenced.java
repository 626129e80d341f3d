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
 * <p>A token equal to the recorded one passes, so one hold can span nested calls and several
 * transactions. A multi-lock's rows are written in the same order on every node, so two multi-locks
 * do not deadlock. Successive fenced calls in one transaction can, as their locks can.
 *
 * <p>On a class, this annotation applies to the methods that are locked. It is not an interceptor
 * binding, so an {@code InterceptionFactory} cannot add it. The deployment fails if there is no
 * {@code @Locked} or no data source, if only an interface has the annotation, and for a read lock,
 * a semaphore or an asynchronous method.
 *
 * <h2>Failures</h2>
 *
 * <p>If the tokens cannot be recorded, the body does not run. The transaction rolls back, even if
 * it is the caller's and the caller catches the exception.
 *
 * <ul>
 *   <li>{@link LockLostException} means that the hold was lost before its rows were locked, or that
 *       a row has a greater token. In the second case the hold is lost with the reason {@link
 *       LockLost.Reason#REMOVED}, so {@link Hold#onLost} callbacks run and {@link LockLost} fires.
 *   <li>{@link LockBusyException} means that another transaction kept a row locked for longer than
 *       {@code holdfast.wait}, rounded up to whole seconds and at least 1 s. This wait follows the
 *       wait for the lock, and neither {@link Locked#waitTime} nor {@link Locked.OnBusy#SKIP}
 *       affects it.
 *   <li>{@link IllegalStateException} with a {@code SQLException} as its cause is any other failure
 *       of the database. A deadlock or serialization failure, with SQLState {@code 40…}, can be
 *       retried.
 *   <li>{@code IllegalStateException} is also thrown if the thread has no active transaction,
 *       another interceptor moved the body out of it, or the connection is in auto-commit mode.
 *   <li>It is thrown at once if a suspended transaction of this thread has fenced the same name in
 *       the same database, because the call would wait for itself. That happens when a fenced
 *       method calls another with {@code REQUIRES_NEW}; do the work in one transaction instead.
 * </ul>
 *
 * <p>To retry, put {@code @Retry} on a calling method in another bean. On the same method, it would
 * run inside the transaction.
 *
 * <h2>The table</h2>
 *
 * <p>The database user needs {@code SELECT}, {@code INSERT} and {@code UPDATE} on it. There is one
 * row for each lock name. Its {@code id} is the SHA-256 of {@code holdfast.prefix} followed by the
 * name, in UTF-8, as lower-case hex.
 *
 * <p>Rows older than your longest hold may be deleted. A token is Redis's time in microseconds, so
 * on PostgreSQL this keeps one day:
 *
 * <pre>{@code
 * DELETE FROM holdfast_fence WHERE token < (extract(epoch FROM now()) - 86400) * 1000000
 * }</pre>
 *
 * <h2>Databases</h2>
 *
 * <ul>
 *   <li>PostgreSQL takes one {@code INSERT … ON CONFLICT} for all the locks. Tested on 15.
 *   <li>MariaDB with InnoDB, and MySQL, take one {@code INSERT … ON DUPLICATE KEY UPDATE} for all
 *       the locks. A new name or an equal token also takes a {@code SELECT} for each lock. Tested
 *       on MariaDB 10.11, with its own driver and with MySQL's. MySQL itself is not tested.
 *   <li>H2 2.2 and later take one {@code UPDATE} for each existing row. Tested on 2.4.
 *   <li>Any other database takes one standard {@code UPDATE} for each lock. A new name takes an
 *       {@code INSERT}, and the transaction must survive a duplicate key. Tested on HSQLDB 2.7 with
 *       MVCC.
 * </ul>
 *
 * <p>The tests cover READ COMMITTED and REPEATABLE READ, with local and XA transactions. At
 * REPEATABLE READ, a holder that had to wait for a row gets a serialization failure, except on
 * MariaDB. That is rare, since it needs a lock that was granted twice, or a row that stayed locked
 * after the lock was lost.
 *
 * <p>An XA driver may report auto-commit inside a transaction. Holdfast then asks PostgreSQL or
 * MariaDB directly, which takes one more statement. With any other database, have the pool turn
 * auto-commit off.
 *
 * <p>The wait for a row relies on the driver's query timeout, which does not end such a wait on
 * HSQLDB.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface Fenced {

  /**
   * The JNDI or bean name of the JTA data source that the method works with. By default {@code
   * holdfast.fence.datasource}, or else the application's one {@code @Default DataSource} bean.
   *
   * <p>The name may use <code>${key}</code>. A server's built-in default database is never assumed.
   * Several matching beans fail the deployment, unless one is an {@code @Alternative} with a
   * {@code @Priority}. On Payara 6, even that one is refused if it is in {@code WEB-INF/classes}.
   * Name the data source in that case, and also if Holdfast is in an EAR's {@code lib/}, where it
   * cannot see a WAR's beans.
   */
  String value() default "";
}
