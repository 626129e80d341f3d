package io.holdfast.internal.cdi.call;

import io.holdfast.internal.text.Text;
import jakarta.enterprise.inject.AmbiguousResolutionException;
import jakarta.enterprise.inject.Default;
import jakarta.enterprise.inject.literal.NamedLiteral;
import jakarta.enterprise.inject.spi.Bean;
import java.lang.annotation.Annotation;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Finds the data sources of {@code @Fenced} methods, by bean or JNDI name. The empty name is the
 * {@code @Default} bean. A server's {@code java:comp/DefaultDataSource} never stands in for it,
 * since a fence in another database than the method's protects nothing.
 */
public final class DataSources {
  private static final String REMEDY =
      "name the data source in @Fenced(\"...\") or in holdfast.fence.datasource";

  private final ApplicationBeans beans;
  private final Map<String, Supplier<DataSource>> found = new ConcurrentHashMap<>();

  public DataSources(ApplicationBeans beans) {
    this.beans = beans;
  }

  /** What is wrong with a name, as far as that shows before a server has bound its JNDI names. */
  public @Nullable String problemAtValidation(String name) {
    return name.isEmpty() || !Jndi.isPresent() ? problem(name) : null;
  }

  /** An EAR may start on a thread that sees none of the application's own JNDI names. */
  public @Nullable String problemAtStart(String name) {
    boolean hidden =
        (isComponentsOwn(name) || name.startsWith("java:app/"))
            && Jndi.find("java:app/AppName", String.class).isEmpty();
    return hidden ? null : problem(name);
  }

  private @Nullable String problem(String name) {
    try {
      if (isBean(name) || inJndi(name).isPresent()) {
        return null;
      }
    } catch (AmbiguousResolutionException e) {
      return name.isEmpty()
          ? "the application has several @Default DataSource beans; " + REMEDY
          : "several DataSource beans are named '%s'; give each a name of its own"
              .formatted(Text.printable(name));
    }
    return notFound(name);
  }

  DataSource get(String name) {
    Supplier<DataSource> known = found.get(name);
    if (known == null) {
      Supplier<DataSource> source = find(name);
      known = found.computeIfAbsent(name, unused -> source);
    }
    return known.get();
  }

  /**
   * Searches the beans once. Only a JNDI name that depends on the caller is looked up each time.
   */
  private Supplier<DataSource> find(String name) {
    if (isBean(name)) {
      DataSource bean =
          beans.instance(DataSource.class, beans.matching(DataSource.class, qualifier(name)));
      return () -> bean;
    }
    if (isComponentsOwn(name)) {
      return () -> lookUp(name);
    }
    DataSource bound = lookUp(name);
    return () -> bound;
  }

  private static DataSource lookUp(String name) {
    return inJndi(name).orElseThrow(() -> new IllegalStateException("@Fenced: " + notFound(name)));
  }

  /**
   * Throws {@code AmbiguousResolutionException} if several beans match and none wins everywhere.
   */
  private boolean isBean(String name) {
    Set<Bean<?>> candidates = beans.matching(DataSource.class, qualifier(name));
    if (candidates.size() > 1) {
      // If our bean manager cannot see the winner, it may be an alternative that one beans.xml
      // enables. A @Fenced method in another archive would then work with a different database.
      Bean<?> winner = beans.manager().resolve(candidates);
      if (!beans.manager().getBeans(DataSource.class, qualifier(name)).contains(winner)) {
        throw new AmbiguousResolutionException(candidates.toString());
      }
    }
    return !candidates.isEmpty();
  }

  private static Optional<DataSource> inJndi(String name) {
    return name.isEmpty() ? Optional.empty() : Jndi.find(name, DataSource.class);
  }

  /** Such a name may mean a different database in each module or EJB. */
  private static boolean isComponentsOwn(String name) {
    return name.startsWith("java:comp/") || name.startsWith("java:module/");
  }

  private static Annotation qualifier(String name) {
    return name.isEmpty() ? Default.Literal.INSTANCE : NamedLiteral.of(name);
  }

  private static String notFound(String name) {
    return name.isEmpty()
        ? "there is no data source, as the application has no @Default DataSource bean; " + REMEDY
        : "'%s' is neither the bean name nor the JNDI name of a DataSource; %s"
            .formatted(
                Text.printable(name), "correct it in @Fenced or in holdfast.fence.datasource");
  }
}
