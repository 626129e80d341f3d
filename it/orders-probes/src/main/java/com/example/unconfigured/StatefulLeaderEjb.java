package com.example.unconfigured;

import io.holdfast.Leader;
import jakarta.ejb.Stateful;

/** No leader can run on this kind of EJB. */
@Stateful
public class StatefulLeaderEjb {
  @Leader("stateful")
  public void lead() {}
}
