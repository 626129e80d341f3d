package io.holdfast.testing;

import java.lang.reflect.Method;
import java.util.List;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** Gives a test its {@link Rig}, and has the rig run it. */
final class RigExtension implements ParameterResolver, InvocationInterceptor {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext test) {
    return parameter.getParameter().getType() == Rig.class;
  }

  @Override
  public Rig resolveParameter(ParameterContext parameter, ExtensionContext test) {
    Matrix.Pair pair = Matrix.Pair.of(test);
    return new Rig(pair.kind(), pair.store());
  }

  @Override
  public void interceptTestMethod(
      Invocation<Void> body, ReflectiveInvocationContext<Method> call, ExtensionContext test)
      throws Throwable {
    List<Object> arguments = call.getArguments();
    ((Rig) arguments.get(arguments.size() - 1)).run(body::proceed);
  }

  @Override
  public void interceptTestTemplateMethod(
      Invocation<Void> body, ReflectiveInvocationContext<Method> call, ExtensionContext test)
      throws Throwable {
    interceptTestMethod(body, call, test);
  }
}
