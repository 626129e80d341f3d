package io.holdfast.internal.cdi;

import io.holdfast.internal.cdi.call.Apis;
import java.util.List;

/** The bean classes that both extensions add. */
final class Beans {
  static final List<Class<?>> ALWAYS =
      List.of(
          LockInterceptor.class,
          TransactionInterceptor.class,
          BodyInterceptor.class,
          LockProducers.class,
          Lifecycle.class);

  /** For a container that has {@code @Transactional}. */
  static final List<Class<?>> TRANSACTIONAL =
      Apis.present("jakarta.transaction.Transactional")
          ? List.of(
              SuspensionInterceptor.RequiresNew.class, SuspensionInterceptor.NotSupported.class)
          : List.of();

  /** Whether the readiness classes can be loaded. */
  static final boolean HEALTH = Apis.present("org.eclipse.microprofile.health.Readiness");

  private Beans() {}
}
