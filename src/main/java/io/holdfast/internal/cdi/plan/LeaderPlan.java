package io.holdfast.internal.cdi.plan;

import java.lang.reflect.Method;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One {@code @Leader} method of one bean class, with its settings applied.
 *
 * @param manager empty for the default manager
 * @param name the lock's name
 * @param annotatedName the name before any override, which injection points may go on using
 * @param lease null for the default
 */
public record LeaderPlan(
    Class<?> beanClass,
    Method method,
    String manager,
    String name,
    String annotatedName,
    @Nullable Duration lease,
    boolean enabled) {

  @Override
  public String toString() {
    return LeaderSite.describe(beanClass, method);
  }
}
