package io.holdfast;

import jakarta.enterprise.util.Nonbinding;
import jakarta.inject.Qualifier;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Names an injected {@link DistributedLock} or {@link DistributedReadWriteLock}, or the {@link
 * Leader} method whose {@link Leadership} is injected.
 *
 * <pre><code>
 * &#64;Inject &#64;LockName("catalog") DistributedReadWriteLock catalog;
 * </code></pre>
 */
@Documented
@Qualifier
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.FIELD, ElementType.PARAMETER, ElementType.METHOD, ElementType.TYPE})
public @interface LockName {

  /** The lock's name. It may use <code>${key}</code>, which is read at injection. */
  @Nonbinding
  String value();

  /** Whether callers are served first come, first served across JVMs. */
  @Nonbinding
  boolean fair() default false;
}
