package io.holdfast.internal.cdi.plan;

import io.holdfast.internal.cdi.template.Template;
import io.holdfast.internal.engine.state.LockOptions;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How one method of one bean class locks, with configuration applied and nothing left to look up.
 *
 * @param manager its name; empty for the default manager
 * @param multi whether the hold is a multi-lock, however many names a call turns out to have
 * @param skip whether a busy lock skips the call
 * @param dataSource null unless the method is fenced; empty for the {@code @Default} bean
 */
public record Plan(
    Site site,
    String manager,
    List<Template> templates,
    boolean multi,
    LockOptions options,
    Duration waitTime,
    boolean skip,
    Returns returns,
    @Nullable String dataSource) {

  private static final int MOST_NAMES = 1_000;

  /** The names that a call with these arguments locks, without duplicates. */
  public List<String> names(@Nullable Object[] arguments) {
    try {
      return multi ? members(arguments) : List.of(templates.get(0).name(arguments));
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "%s cannot name its lock \"%s\": %s".formatted(site, options.label(), e.getMessage()), e);
    }
  }

  private List<String> members(@Nullable Object[] arguments) {
    Set<String> names = new LinkedHashSet<>();
    for (Template template : templates) {
      template.forEachName(
          arguments,
          name -> {
            if (names.add(name) && names.size() > MOST_NAMES) {
              throw new IllegalArgumentException("a multi-lock has at most 1,000 members");
            }
          });
    }
    if (names.isEmpty()) {
      throw new IllegalArgumentException(
          "the collection is empty, and a multi-lock needs at least one member");
    }
    return List.copyOf(names);
  }
}
