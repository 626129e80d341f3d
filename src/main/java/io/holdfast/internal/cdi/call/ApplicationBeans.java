package io.holdfast.internal.cdi.call;

import jakarta.enterprise.inject.Any;
import jakarta.enterprise.inject.spi.Bean;
import jakarta.enterprise.inject.spi.BeanManager;
import jakarta.enterprise.inject.spi.SessionBeanType;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the beans that an application offers to Holdfast. On Payara 6, the bean manager of an
 * extension does not see {@code WEB-INF/classes}, so the beans it was told of are searched too.
 */
public final class ApplicationBeans {
  private static final @Nullable MethodHandle ARC_KIND =
      Apis.method("io.quarkus.arc.InjectableBean", "getKind");

  /**
   * A managed bean or an EJB, as a portable extension was told of it.
   *
   * @param ejbType null for a managed bean
   */
  public record ClassBean(Bean<?> bean, @Nullable SessionBeanType ejbType) {}

  private final BeanManager manager;
  private final Collection<Bean<?>> discovered;
  private final Map<Class<?>, ClassBean> byClass;

  public ApplicationBeans(
      BeanManager manager, Collection<Bean<?>> discovered, Map<Class<?>, ClassBean> byClass) {
    this.manager = manager;
    this.discovered = discovered;
    this.byClass = byClass;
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

  /** The bean that this class defines, as opposed to the producers that it declares. */
  @Nullable Bean<?> beanOf(Class<?> beanClass) {
    ClassBean known = byClass.get(beanClass);
    if (known != null || ARC_KIND == null) {
      return known == null ? null : known.bean();
    }
    return manager.getBeans(Object.class, Any.Literal.INSTANCE).stream()
        .filter(bean -> bean.getBeanClass() == beanClass)
        .filter(bean -> String.valueOf(Apis.call(ARC_KIND, bean)).equals("CLASS"))
        .findAny()
        .orElse(null);
  }

  /** Null unless the class is a session bean's. */
  @Nullable SessionBeanType ejbType(Class<?> beanClass) {
    ClassBean known = byClass.get(beanClass);
    return known == null ? null : known.ejbType();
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
