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
 * mistakes in it fail the deployment. A method's annotation replaces the class's as a whole.
 *
 * <pre><code>
 * &#64;Locked("stock:#{order.sku}")
 * &#64;Transactional
 * public void place(Order order) {
 *   stock.take(order.sku(), locks.currentHold().token());
 * }
 * </code></pre>
 *
 * <p>The lock is the same one that {@link LockManager#getLock} returns for the name, and a thread
 * that holds it either way can re-enter it.
 *
 * <p>In every text member, <code>${key}</code> and <code>${key:default}</code> come from
 * MicroProfile Config, and are read once at start-up. Durations read {@code 500ms}, {@code 30s},
 * {@code 2 min}, {@code 1h} or {@code PT30S}.
 *
 * <p>Config also overrides members: first {@code com.acme.Orders/place/Locked/waitTime}, then
 * {@code com.acme.Orders/Locked/waitTime}. The class is the bean's, as {@link Class#getName} spells
 * it, or the superclass that declares the method. Separate several templates with commas. A key
 * that matches nothing gets a warning at start-up.
 *
 * <h2>How a call fails</h2>
 *
 * <p>The method's own exceptions pass through unchanged, with any {@link LockLostException}
 * attached as suppressed. Holdfast itself throws:
 *
 * <ul>
 *   <li>{@link LockBusyException} if the wait ends while the lock is busy;
 *   <li>{@link LockUnavailableException} if Redis gives no answer or the container is stopping;
 *   <li>{@link LockLostException} if the hold ended before the method did;
 *   <li>{@code CancellationException} if the thread is interrupted before it has the lock, with the
 *       interrupt flag still set;
 *   <li>{@link IllegalArgumentException} if the arguments make no valid name;
 *   <li>{@link IllegalStateException} if a synchronous method is called on a Vert.x event loop.
 * </ul>
 *
 * <h2>Checks at deployment</h2>
 *
 * <p>Deployment fails with a list of every problem, each with its class, method, member and remedy.
 * Besides invalid or conflicting members and an unknown manager, these methods are refused:
 *
 * <ul>
 *   <li>One with a lazy or streaming return type, such as {@code Stream}, {@code Multi}, a {@code
 *       Publisher} or a plain {@code Future}, and a Kotlin {@code suspend} function. Their work
 *       would run after the lock was released.
 *   <li>One that cannot be intercepted: private, static, final, a lifecycle callback, not public on
 *       an EJB, annotated only in an interface, or on Quarkus a default method.
 * </ul>
 *
 * <p>On Quarkus, a wrong annotation fails the build. Settings and overrides are checked when the
 * application starts, since they may differ from the build's.
 *
 * <h2>Transactions</h2>
 *
 * <p>The lock is released when both the method and its JTA transaction have ended. If the method
 * began the transaction, that is before the call returns. If the transaction is the caller's, or is
 * managed by an EJB container, the lock is kept until it ends. If the transaction times out, the
 * lock is kept until the method ends. If it was already marked for rollback, the lock may be
 * released with either.
 *
 * <p>The hold is checked just before the commit, after JPA has flushed, and the transaction rolls
 * back if it is not valid. A loss during the method is thrown by the call. A later loss fails the
 * caller's commit, and is the cause of that failure if the container passes one on. No loss is
 * thrown after the check, because the work is committed. Only {@link Fenced} covers a pause between
 * the check and the commit.
 *
 * <p>Until it ends, the transaction can re-enter the lock on any thread, without a round trip to
 * Redis. So can the thread that took the lock, while it serves the same request or has suspended
 * the transaction through {@code @Transactional}. If that thread takes up another request while the
 * transaction continues elsewhere, the new request waits like any other caller.
 *
 * <h2>Asynchronous methods</h2>
 *
 * <p>A method that returns {@code CompletionStage}, {@code CompletableFuture} or Mutiny's {@code
 * Uni} waits without blocking and never re-enters, so two calls from one thread exclude each other.
 * The lock is released when the result completes, before the caller sees it. A {@code Uni} takes
 * the lock and runs the method again for each subscription. Cancelling ends the wait. Once the
 * method has started, its own result is not cancelled, and the lock is kept until that completes.
 *
 * <p>The wait does block the calling thread where the method cannot leave that thread: on an EJB,
 * inside a JTA transaction, with Jakarta Concurrency's {@code @Asynchronous}, and on OpenWebBeans.
 * The lock is still kept until the result completes. In a transaction, such a call can follow an
 * earlier one for the same name once that has completed.
 *
 * <p><b>Context.</b> The method runs in the caller's request context and Vert.x context: on the
 * event loop if the caller was on it, and otherwise on a worker. Without Vert.x, it runs on one of
 * the manager's callback threads. Payara and WildFly add what their default {@code ContextService}
 * carries, such as {@code java:module} names. On those servers and on Weld, the method sees the
 * request-scoped instances that existed at the call. An instance that the method is the first to
 * use lasts only until the method returns.
 *
 * <p><b>Tracing.</b> The method, and the stages that the caller chains to its result, have the
 * caller's OpenTelemetry span and baggage. A {@code Uni} that was made outside any trace takes its
 * subscriber's. A fallback has them too, unless Fault Tolerance moves it to another thread, as with
 * {@code @Asynchronous} or after a {@code @Timeout}. It then has whatever the runtime carries to
 * that thread.
 *
 * <h2>Interceptor order</h2>
 *
 * <p>From the outside in:
 *
 * <ol>
 *   <li>Security checks run, and an EJB's container-managed transaction begins.
 *   <li>Holdfast takes the lock, at {@code PLATFORM_BEFORE + 190}.
 *   <li>Holdfast notes a transaction that is about to be suspended, at {@code PLATFORM_BEFORE +
 *       199}.
 *   <li>{@code @Transactional} runs, at {@code PLATFORM_BEFORE + 200}.
 *   <li>Holdfast ties the hold to the transaction and fences it, at {@code PLATFORM_BEFORE + 210}.
 *   <li>The application's interceptors run, at {@code APPLICATION}.
 *   <li>Fault Tolerance runs, at {@code PLATFORM_AFTER + 10}.
 *   <li>Holdfast tracks each run of the method and sets {@link LockManager#currentHold}, at {@code
 *       PLATFORM_AFTER + 900}.
 * </ol>
 *
 * <p>So neither a {@code @Retry} nor a {@code @Fallback} on the same method sees {@code
 * LockBusyException}. Fault Tolerance's {@code @Asynchronous} does not work on a {@code @Locked}
 * EJB, and on WildFly it fails on an EJB without {@code @Locked} too. The call fails before the
 * method starts, so use a CDI bean.
 *
 * <h2>Timeouts and retries</h2>
 *
 * <p>An interceptor such as {@code @Timeout} can answer the caller while the method is still
 * running. The lock is then kept, and renewed, until the method and its result have completed. If
 * the lock is lost in that time, the method sees that through its {@link Hold}, and {@link
 * LockLost} fires.
 *
 * <ul>
 *   <li>A retry waits for an earlier attempt that is still running, and the wait counts towards the
 *       retry's own {@code @Timeout}. Only the latest retry waits; earlier waiting ones never run.
 *       With {@link Mode#READ}, attempts run concurrently.
 *   <li>The retry of a synchronous or {@code @Asynchronous} method waits on its own thread, for
 *       {@link #waitTime} or 10 s, whichever is longer. It then fails with {@code
 *       CancellationException}. Any other retry waits without a thread. It resumes in its Vert.x
 *       context if it had one, and otherwise on the thread that ends the earlier attempt.
 *   <li>An attempt does not run if the call has already ended, as can happen in a
 *       {@code @Bulkhead}'s queue. If the lock is already lost, the attempt fails with {@code
 *       LockLostException} instead of running.
 *   <li>If an interceptor cancels the method's stage or {@code Uni}, the method's own result is not
 *       cancelled, and the lock is kept until that completes.
 *   <li>If no interceptor subscribes to the method's {@code Uni}, the lock is released when the
 *       call ends, and a later subscription fails.
 * </ul>
 *
 * <p>The application's own interceptors are treated in the same way, if their priority is below
 * {@code PLATFORM_AFTER + 900}. If one of them moves the method to another thread:
 *
 * <ul>
 *   <li>A synchronous method cannot re-enter its lock there, because the calling thread owns it.
 *   <li>While the method is still running, further {@code @Locked} calls for that name wait for it,
 *       even from the calling thread or its transaction. So does {@code lock()}, unless the thread
 *       held the lock before the call.
 *   <li>A method that returns a {@code Uni} is called only when that {@code Uni} is subscribed to.
 *   <li>{@code @Transactional} ends its transaction with the call, and does not wait for the
 *       method.
 * </ul>
 *
 * <h2>Fallbacks</h2>
 *
 * <ul>
 *   <li>A fallback without {@code @Locked} runs at once, even while a method that timed out is
 *       still running.
 *   <li>A {@code fallbackMethod} with the same lock, as in a {@code @Locked} class, waits for the
 *       method to end, up to its own {@code waitTime}. The fallback of an asynchronous method takes
 *       a new hold, so another caller may get the lock first.
 *   <li>If a synchronous method's fallback calls another method with the same lock, that method
 *       runs after the first has ended, under the same hold.
 *   <li>If an asynchronous method's fallback does so, as a {@code FallbackHandler} might, it waits
 *       for its own call until its {@code waitTime} ends, and then fails.
 *   <li>After a synchronous method's {@code @Timeout}, SmallRye sometimes runs the fallback on
 *       another thread. A fallback that needs the same lock then fails in the same way.
 * </ul>
 *
 * <p>Because of the last two cases, do not use a {@code waitTime} of {@code forever} in a fallback.
 *
 * <p>Do not call a {@code @Locked} fallback method yourself from a method that has Fault Tolerance
 * annotations. If an asynchronous call with equal arguments is running, Holdfast mistakes your call
 * for its fallback and ends its retries.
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
   *
   * <ul>
   *   <li>Reading a parameter by name needs the compiler option {@code -parameters}.
   *   <li>A step such as {@code sku} finds {@code getSku()}, {@code isSku()}, {@code sku()} or a
   *       public field, on the declared type with its generics resolved. A null at any step is an
   *       error that names the step.
   *   <li>{@code [*]} follows an array or an {@code Iterable}, and can be nested, as in <code>
   *       #{orders[*].items[*].sku}</code>. One template follows one collection, and may read it
   *       several times, as in <code>#{items[*].depot}:#{items[*].sku}</code>.
   *   <li>A template with {@code [*]} always makes a multi-lock, so use {@link Hold#token(String)}
   *       even for one element. A call must produce 1 to 1,000 distinct names.
   *   <li>Bare braces are kept, for Redis hash tags: <code>{cart:#{id}}:items</code>.
   *   <li>The text of an argument or of a configured value is never evaluated as a template.
   * </ul>
   *
   * <p>Values become text through {@code toString()}, so equal values must print the same on every
   * node. A value that prints its identity, such as {@code Tenant@7bf3dc73}, is refused. That
   * includes one behind a CDI proxy, or inside a record, a collection, an {@code Optional} or
   * another object's text. Deployment fails if the declared type shows the problem; otherwise the
   * call throws {@link IllegalArgumentException}.
   *
   * <p>Other values whose text can vary get a warning, at deployment or at the first call that has
   * one. The warning suggests a replacement, but the name is left unchanged because running nodes
   * already lock it. These values are:
   *
   * <ul>
   *   <li>{@code Date} and its SQL subclasses, {@code Calendar}, {@code TimeZone} and {@code
   *       XMLGregorianCalendar}, which depend on the time zone, locale or offset;
   *   <li>{@code BigDecimal}, where {@code 1.0} and {@code 1.00} differ;
   *   <li>an unsorted {@code Set} or {@code Map}, which depends on the order of iteration;
   *   <li>{@code InetAddress} and {@code InetSocketAddress}, which may or may not know a host name;
   *   <li>{@code File} and {@code Path}, which depend on the operating system;
   *   <li>{@code Buffer}, {@code Thread}, the display names of a {@code Locale} or {@code
   *       Currency}, and the {@code hashCode} of a record or collection that holds an enum, which
   *       depend on the JVM.
   * </ul>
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
   * The least time the lock stays taken, counted from the grant. The call returns as usual, but the
   * lock stays taken even after an exception, a shutdown or a crash, and the same thread cannot
   * take it again either. This keeps a short scheduled job from running again on a node whose clock
   * is a little behind.
   *
   * <p>A job that takes longer than this keeps the lock until it ends, and calls with {@link
   * OnBusy#SKIP} in that time are not made up. For an hourly or nightly job, a few minutes are
   * enough, and let you run it again by hand sooner than half the period would.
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
