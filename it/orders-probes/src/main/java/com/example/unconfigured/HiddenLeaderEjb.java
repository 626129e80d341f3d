package com.example.unconfigured;

import io.holdfast.Leader;
import jakarta.ejb.Local;
import jakarta.ejb.Stateless;

/** Its leader is not in its only view, so the container cannot call it. */
@Stateless
@Local(Runnable.class)
public class HiddenLeaderEjb implements Runnable {
  @Override
  public void run() {}

  @Leader("hidden")
  public void lead() {}
}
