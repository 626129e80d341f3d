package io.holdfast.internal.cdi.call;

import java.util.Optional;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Finds what a Jakarta EE server offers by name. */
public final class Jndi {
  private Jndi() {}

  /** Whether the runtime has JNDI at all. */
  static boolean isPresent() {
    try {
      return new InitialContext().getEnvironment() != null;
    } catch (NamingException absent) {
      return false;
    }
  }

  @SuppressWarnings("BanJNDI") // The names are fixed, or the operator's own setting.
  public static <T> Optional<T> find(String name, Class<T> type) {
    try {
      return Optional.ofNullable(InitialContext.<Object>doLookup(name))
          .filter(type::isInstance)
          .map(type::cast);
    } catch (NamingException absent) {
      return Optional.empty();
    }
  }
}
