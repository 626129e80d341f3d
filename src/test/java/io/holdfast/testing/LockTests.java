package io.holdfast.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.api.parallel.ResourceLock;

/**
 * Marks a class whose tests take a {@link Rig} and run concurrently. The rig has a plain lock on a
 * standalone Redis, unless {@link Across} says otherwise. A test runs on the {@link CallerKind}
 * that {@code -Dtests.callers} chooses, and with some kinds it runs alone.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(RigExtension.class)
@Execution(ExecutionMode.CONCURRENT)
@ResourceLock(providers = CallerKind.Isolation.class)
public @interface LockTests {}
