package io.holdfast;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Selects the manager for {@link Locked} and {@link Leader}. It goes on a method, a class or a
 * stereotype, and a method's wins over its class's. It has no effect on what is injected: use
 * {@link LockManagerName} there.
 */
@Documented
@Inherited
@Retention(RetentionPolicy.RUNTIME)
@Target({ElementType.METHOD, ElementType.TYPE})
public @interface UseLockManager {

  /**
   * The name in {@code holdfast.managers.<name>.url}, or empty for the default manager. An unknown
   * name fails the deployment. It may use <code>${key}</code>.
   */
  String value();
}
