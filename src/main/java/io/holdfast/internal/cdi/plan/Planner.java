package io.holdfast.internal.cdi.plan;

import io.holdfast.Locked;
import io.holdfast.Locked.Mode;
import io.holdfast.Locked.OnBusy;
import io.holdfast.UseLockManager;
import io.holdfast.internal.cdi.template.Template;
import io.holdfast.internal.cdi.template.TypeRef;
import io.holdfast.internal.cdi.template.Typos;
import io.holdfast.internal.config.Durations;
import io.holdfast.internal.config.Settings;
import io.holdfast.internal.engine.state.LockOptions;
import io.holdfast.internal.store.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads one method's annotation and overrides into a {@link Plan}. It carries on past a problem, so
 * that all are reported together; the plan is then of no use.
 */
final class Planner {
  private final Site site;
  private final Locked locked;
  private final Configuration config;
  private final List<String> problems;

  Planner(Site site, Configuration config, List<String> problems) {
    this.site = site;
    this.locked = site.locked();
    this.config = config;
    this.problems = problems;
  }

  Plan plan() {
    String manager = manager();
    Optional<String> namesKey = overrideKey("value");
    List<String> names = namesKey.map(config::values).orElse(List.of(locked.value()));
    List<Template> templates = templates(names, namesKey);
    boolean multi = names.size() > 1 || templates.stream().anyMatch(Template::spreads);
    LockOptions options =
        options(manager, names.isEmpty() ? site.beanClass().getName() : String.join(",", names));

    boolean skip = choice("onBusy", locked.onBusy(), OnBusy.values()) == OnBusy.SKIP;
    Duration wait = duration("waitTime", locked.waitTime());
    Returns returns = Returns.of(site);
    if (returns.kind() == Returns.Kind.LAZY) {
      problem(
          "return type " + returns.value().getName(),
          "it is lazy or streaming, so its work would run after the lock was released; return a"
              + " finished value, a CompletionStage or a Uni");
    } else if (returns.kind() == Returns.Kind.SUSPEND) {
      problem(
          "Kotlin suspend function",
          "the lock would be released at its first suspension, before its work has ended; remove"
              + " suspend and return a CompletionStage or a Uni, or remove @Locked and take the"
              + " lock in code with acquireAsync");
    }
    if (skip) {
      checkSkip(names, wait, returns);
    }
    if (wait == null) {
      wait =
          skip
              ? Duration.ZERO
              : config.settings(manager).map(Settings::waitTime).orElse(Duration.ZERO);
    }
    String dataSource = new FencePlanner(site, config, problems).plan(manager, options, returns);
    return new Plan(site, manager, templates, multi, options, wait, skip, returns, dataSource);
  }

  private String manager() {
    UseLockManager use = site.manager();
    String on = (use == null ? "@Locked on " : "@UseLockManager on ") + site.where() + ": ";
    return config.manager(
        use == null ? "" : use.value(), "@UseLockManager", reason -> problems.add(on + reason));
  }

  private List<Template> templates(List<String> names, Optional<String> key) {
    if (names.isEmpty()) {
      if (key.isPresent()) {
        problem(
            describe("value", config.value(key.get()), key),
            "it names no lock; write a template, or remove the setting");
      }
      return List.of(Template.fixed(site.beanClass().getName()));
    }
    String hint =
        Annotations.on(site.method()).locked() == null
            ? " (a class's @Locked applies to all its methods, inherited ones too; it can go on single methods instead)"
            : "";
    List<Template> templates = new ArrayList<>();
    for (String name : names) {
      String member = describe("value", name, key);
      Template.compile(
              name,
              key.isPresent() ? null : config.text(),
              site.method(),
              TypeRef.of(site.beanClass()),
              reason -> problem(member, reason + hint),
              reason -> warn(member, reason + "."))
          .ifPresent(templates::add);
    }
    if (templates.size() == names.size()) {
      checkTypos(names, key);
    }
    return List.copyOf(templates);
  }

  private void checkTypos(List<String> names, Optional<String> key) {
    Typos typos = new Typos(names, site.method(), TypeRef.of(site.beanClass()));
    // Config has already replaced a ${id} in an override, so that is judged as it was written.
    List<String> written =
        key.map(config::rawValue)
            .filter(raw -> raw.contains("${") && typos.likely(raw).isPresent())
            .map(List::of)
            .orElse(names);
    for (String name : written) {
      Optional<String> likely = typos.likely(name);
      String why = "only #{...} reads an argument";
      if (likely.isEmpty() && key.isEmpty()) {
        likely = typos.likelyOnceExpanded(name, config.text());
        why = "the value of a ${...} cannot read an argument";
      }
      if (likely.isPresent()) {
        warn(
            describe("value", name, key),
            "%s, so calls with different arguments share this lock. Did you mean \"%s\"?"
                .formatted(why, likely.get()));
      }
    }
  }

  private LockOptions options(String manager, String label) {
    boolean read = choice("mode", locked.mode(), Mode.values()) == Mode.READ;
    boolean fair = choice("fair", locked.fair(), new Boolean[] {true, false});
    int permits = overridden("permits", locked.permits(), Planner::wholeNumber);
    if (permits < 1) {
      problem("permits = " + permits, "nobody could ever hold the lock; use 1 or more");
    } else if (permits > 1 && read) {
      problem(
          "permits = " + permits,
          "it conflicts with mode = READ, which admits any number of readers; remove one of them");
    }

    Duration lease = duration("leaseTime", locked.leaseTime());
    Duration atLeast = duration("holdAtLeast", locked.holdAtLeast());
    if (lease != null && lease.isZero()) {
      problem("leaseTime", "it is zero; use a longer time, or leave it empty for a renewed lease");
    } else if (lease != null && atLeast != null && atLeast.compareTo(lease) > 0) {
      problem(
          "holdAtLeast",
          "%s conflicts with a leaseTime of %s, which is not renewed; shorten it or lengthen the lease"
              .formatted(Durations.format(atLeast), Durations.format(lease)));
    }
    int limit = read ? Request.SHARED : permits > 1 ? permits : Request.EXCLUSIVE;
    LockOptions options =
        new LockOptions(limit, fair, lease, atLeast == null ? Duration.ZERO : atLeast, label);
    config
        .refusal(manager, options)
        .ifPresent(reason -> problem(permits > 1 ? "permits = " + permits : "fair = true", reason));
    return options;
  }

  private void checkSkip(List<String> names, @Nullable Duration wait, Returns returns) {
    if (names.isEmpty()) {
      problem(
          "onBusy = SKIP",
          "it needs a name, or any other method of the class would make this one skip; set value");
    }
    if (!returns.skippable() && returns.kind() != Returns.Kind.SUSPEND) {
      problem(
          "onBusy = SKIP",
          ("a skipped call has no %s to return; return void, Optional, or a CompletionStage or Uni"
                  + " of Void or Optional")
              .formatted(returns.value().getSimpleName()));
    }
    if (Durations.FOREVER.equals(wait)) {
      problem("onBusy = SKIP", "it conflicts with a waitTime of forever; remove one of them");
    }
  }

  /** Null if the member is empty or wrong, or not known until the application starts. */
  private @Nullable Duration duration(String member, String written) {
    Optional<String> key = overrideKey(member);
    try {
      String text = key.map(config::value).orElseGet(() -> config.text().expand(written)).strip();
      if (text.isEmpty() || (!config.known() && written.contains("${"))) {
        return null;
      }
      boolean forever = text.equalsIgnoreCase("forever");
      if (forever && !member.equals("waitTime")) {
        throw new IllegalArgumentException("only waitTime can be forever; use a time such as 30s");
      }
      return forever ? Durations.FOREVER : Durations.parse(text);
    } catch (IllegalArgumentException e) {
      problem(describe(member, key.map(config::value).orElse(written), key), e.getMessage());
      return null;
    }
  }

  private <T> T choice(String member, T written, T[] choices) {
    return overridden(
        member,
        written,
        text -> {
          for (T choice : choices) {
            if (choice.toString().equalsIgnoreCase(text)) {
              return choice;
            }
          }
          throw new IllegalArgumentException("use one of " + List.of(choices));
        });
  }

  private <T> T overridden(String member, T written, Function<String, T> parse) {
    Optional<String> key = overrideKey(member);
    if (key.isEmpty()) {
      return written;
    }
    String text = config.value(key.get());
    try {
      return parse.apply(text);
    } catch (IllegalArgumentException e) {
      problem(describe(member, text, key), e.getMessage());
      return written;
    }
  }

  private Optional<String> overrideKey(String member) {
    try {
      return config.overrideKey(site, member);
    } catch (IllegalArgumentException e) {
      problem(member, e.getMessage());
      return Optional.empty();
    }
  }

  private static int wholeNumber(String text) {
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException e) {
      throw new IllegalArgumentException("use a whole number of 1 or more", e);
    }
  }

  static String describe(String member, String text, Optional<String> key) {
    return member + " = \"" + text + "\"" + key.map(k -> " (set by " + k + ")").orElse("");
  }

  private void warn(String member, String reason) {
    config
        .warnings()
        .log(
            "%s, %s: %s Nodes that use different names do not exclude each other, so change all at once."
                .formatted(site, member, reason));
  }

  private void problem(String member, @Nullable String reason) {
    problems.add(site + ", " + member + ": " + reason);
  }
}
