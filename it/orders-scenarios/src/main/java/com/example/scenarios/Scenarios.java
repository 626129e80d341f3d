package com.example.scenarios;

import com.example.harness.Fleet;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;

/**
 * A group of black-box scenarios. A runtime's test class implements the groups that apply to it and
 * runs them all against one fleet. Those that stop something come last.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
public interface Scenarios {
  int UNDEPLOYS = Order.DEFAULT + 1;
  int ENDS_B = Order.DEFAULT + 2;
  int STOPS = Order.DEFAULT + 3;

  Fleet fleet();
}
