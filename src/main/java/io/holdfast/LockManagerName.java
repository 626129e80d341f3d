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
 */
@Documented
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface LockManagerName {

  /**
   * The name in {@code holdfast.managers.<name>.url}, or empty for the default manager. An unknown
   * name fails the deployment.
   */
  @Nonbinding
  String value();
}
