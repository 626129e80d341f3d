package com.example.ee;

import jakarta.ejb.Local;

/** The only view of {@link StatelessLeaderEjb}. */
@Local
public interface LeaderView {
  void run() throws InterruptedException;
}
