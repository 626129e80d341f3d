package io.holdfast.testing;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.TestTemplate;
import org.junit.jupiter.api.extension.ExtendWith;

/** Runs a test of a {@link LockTests} class for each kind of lock on each store that has it. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@TestTemplate
@ExtendWith(Matrix.class)
public @interface Across {
  /** All of them, if empty. */
  Kind[] kinds() default {};

  /** All of them, if empty. */
  Backend[] stores() default {};

  /**
   * Runs only enough pairs to meet each kind and each store, unless {@code -Dtests.everyPair=true}
   * is given. The pairs differ from test to test, but not from run to run.
   *
   * <p>With callers other than platform threads every test is sampled, and more thinly.
   */
  boolean sample() default false;
}
