package io.holdfast;

import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Selects the manager for an injected {@link LockManager}, or for what {@link LockName} injects. On
 * a {@link ForLocks} producer, it names the one manager that the producer serves.
 *
 * <pre><code>
 * &#64;Inject &#64;LockManagerName("jobs") LockManager jobs;
 * </code></pre>
 *
 * <p>Once a named manager exists, {@code @Any LockManager} matches two beans on Payara and WildFly,
 * so leave out {@code @Any} or add the name.
 *
 * <p>With named managers, {@code holdfast.url} is optional. Without it, an annotation or injection
 * point that selects the default manager fails the deployment, and a lookup in code throws {@link
 * IllegalArgumentException} at its first use.
 *
 * <p>A lock is identified by its manager and its name, also for re-entry and in transactions. All
 * injected managers share {@link LockManager#currentHold}, which is the hold of the innermost
 * {@link Locked} call. They also share one grace period at shutdown, which is the longest that any
 * of them is configured with.
 */
@Documented
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface LockManagerName {

  /**
   * The name in {@code holdfast.managers.<name>.url}, or empty for the default manager. An unknown
   * name fails the deployment, or throws {@link IllegalArgumentException} in a lookup through
   * {@code Instance}. It may use <code>${key}</code>.
   */
  @Nonbinding
  String value();
}
