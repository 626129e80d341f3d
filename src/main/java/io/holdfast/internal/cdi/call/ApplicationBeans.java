package io.holdfast.internal.cdi.call;

import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import java.lang.annotation.Annotation;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds the beans that an application offers to Holdfast. On Payara 6, the bean manager of an
 * extension does not see {@code WEB-INF/classes}, so the beans it was told of are searched too.
 */
public final class ApplicationBeans {
  private final BeanManager manager;
  private final Collection<Bean<?>> discovered;

  public ApplicationBeans(BeanManager manager, Collection<Bean<?>> discovered) {
    this.manager = manager;
    this.discovered = discovered;
  }

  public BeanManager manager() {
    return manager;
  }

  /** The beans of a type with a qualifier, which must have no non-binding members. */
  public Set<Bean<?>> matching(Class<?> type, Annotation qualifier) {
    Set<Bean<?>> found = new HashSet<>(manager.getBeans(type, qualifier));
    for (Bean<?> bean : discovered) {
      if (bean.getTypes().contains(type)
          && bean.getQualifiers().contains(qualifier)
          && isInReach(bean.getBeanClass())) {
        found.add(bean);
      }
    }
    return found;
  }

  /** Throws {@code AmbiguousResolutionException} unless one of the candidates wins. */
  public <T> T instance(Class<T> type, Set<Bean<?>> candidates) {
    Bean<?> bean = manager.resolve(candidates);
    return type.cast(manager.getReference(bean, type, manager.createCreationalContext(bean)));
  }

  /** In an EAR, an extension is also told of the beans of other modules. */
  private static boolean isInReach(Class<?> type) {
    try {
      return Class.forName(type.getName(), false, ApplicationBeans.class.getClassLoader()) == type;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
