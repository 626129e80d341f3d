package io.holdfast.internal.cdi;

import io.holdfast.Leadership;
import io.holdfast.internal.cdi.plan.LeaderPlan;
import io.holdfast.internal.text.Text;
import jakarta.enterprise.inject.spi.BeanManager;
import java.io.Serializable;

/**
 * A {@code @Leader} method's election as applications see it. It asks for the election at each
 * call, as beans may be injected before the application can start its managers.
 */
final class InjectedLeadership implements Leadership, Serializable {
  private static final long serialVersionUID = 1L;

  private final transient LockRuntime runtime;
  private final transient LeaderPlan plan;

  /**
   * @throws IllegalArgumentException if no method has this name and manager
   */
  InjectedLeadership(LockRuntime runtime, String manager, String name) {
    this.runtime = runtime;
    this.plan = runtime.deployment().plans().leaders().select(manager, name);
  }

  @Override
  public boolean isLeader() {
    Leadership election = runtime.leaders().of(plan);
    return election != null && election.isLeader();
  }

  @Override
  public void close() {
    Leadership election = runtime.leaders().of(plan);
    if (election != null) {
      election.close();
    }
  }

  @Override
  public String toString() {
    return "Leadership of '" + Text.printable(plan.name()) + "'";
  }

  private Object writeReplace() {
    return new SerialLeadership(
        runtime.finder(plan.manager()).beans(), plan.manager(), plan.name());
  }

  /** What is written in its place. It is read back as the election of the node that reads it. */
  record SerialLeadership(BeanManager beans, String manager, String name) implements Serializable {
    private Object readResolve() {
      LockRuntime found = beans.createInstance().select(LockRuntime.class).get();
      return new InjectedLeadership(found, manager, name);
    }
  }
}
