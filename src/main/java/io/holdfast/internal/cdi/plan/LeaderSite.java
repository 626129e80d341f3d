package io.holdfast.internal.cdi.plan;

import io.holdfast.Leader;
import java.lang.reflect.Method;

/**
 * A {@code @Leader} method as a member of one bean class.
 *
 * @param others Holdfast's other annotations that apply to it there
 */
record LeaderSite(Class<?> beanClass, Method method, Leader leader, Annotations others) {

  static String describe(Class<?> beanClass, Method method) {
    return "@Leader on " + Site.where(beanClass, method);
  }

  @Override
  public String toString() {
    return describe(beanClass, method);
  }
}
