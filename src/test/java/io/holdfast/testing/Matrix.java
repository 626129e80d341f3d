package io.holdfast.testing;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.Extension;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContext;
import org.junit.jupiter.api.extension.TestTemplateInvocationContextProvider;

/** Turns {@link Across} into one invocation for each pair of kind and store. */
final class Matrix implements TestTemplateInvocationContextProvider {
  private static final ExtensionContext.Namespace NAMESPACE =
      ExtensionContext.Namespace.create(Matrix.class);

  record Pair(Kind kind, Backend store) implements TestTemplateInvocationContext {
    static Pair of(ExtensionContext test) {
      return test.getStore(NAMESPACE)
          .getOrDefault(Pair.class, Pair.class, new Pair(Kind.PLAIN, Backend.STANDALONE));
    }

    boolean exists() {
      return store.supports(kind) && store.isTested();
    }

    @Override
    public String getDisplayName(int invocation) {
      return kind + " on " + store;
    }

    @Override
    public List<Extension> getAdditionalExtensions() {
      BeforeEachCallback announce = test -> test.getStore(NAMESPACE).put(Pair.class, this);
      return List.of(announce);
    }
  }

  @Override
  public boolean supportsTestTemplate(ExtensionContext context) {
    return true;
  }

  @Override
  public boolean mayReturnZeroTestTemplateInvocationContexts(ExtensionContext context) {
    return !Backend.MEMORY.isTested();
  }

  @Override
  public Stream<TestTemplateInvocationContext> provideTestTemplateInvocationContexts(
      ExtensionContext context) {
    Method test = context.getRequiredTestMethod();
    Across across = test.getAnnotation(Across.class);
    List<Kind> kinds = List.of(across.kinds().length > 0 ? across.kinds() : Kind.values());
    List<Backend> stores = List.of(across.stores().length > 0 ? across.stores() : Backend.values());
    List<Pair> pairs = new ArrayList<>();
    kinds.forEach(kind -> stores.forEach(store -> pairs.add(new Pair(kind, store))));
    pairs.removeIf(pair -> !pair.exists());
    return choose(pairs, across, test.getName()).map(pair -> pair);
  }

  private static Stream<Pair> choose(List<Pair> pairs, Across across, String test) {
    CallerKind callers = CallerKind.CHOSEN;
    boolean platform = callers == CallerKind.PLATFORM;
    if (Boolean.getBoolean("tests.everyPair") || (platform && !across.sample())) {
      return pairs.stream();
    }
    // Each kind of caller meets other pairs, and few of them if tests cannot overlap.
    Stream<Pair> sample =
        sample(pairs, test.hashCode() + (platform ? 0L : callers.name().hashCode())).stream();
    return platform ? sample : sample.limit(callers.runsAlone() ? 1 : 4);
  }

  /** First the pairs that bring both a new kind and a new store, then those that bring either. */
  private static List<Pair> sample(List<Pair> pairs, long seed) {
    Collections.shuffle(pairs, new Random(seed));
    Set<Object> met = new HashSet<>();
    List<Pair> chosen = new ArrayList<>();
    for (int mostMet = 0; mostMet < 2; mostMet++) {
      for (Pair pair : pairs) {
        if (Stream.of(pair.kind(), pair.store()).filter(met::contains).count() <= mostMet) {
          met.add(pair.kind());
          met.add(pair.store());
          chosen.add(pair);
        }
      }
    }
    return chosen;
  }
}
