package com.example.ee;

import static jakarta.ejb.TransactionAttributeType.NOT_SUPPORTED;

import com.example.probes.Stage;
import io.holdfast.Hold;
import io.holdfast.Leader;
import jakarta.annotation.PreDestroy;
import jakarta.ejb.ConcurrencyManagement;
import jakarta.ejb.ConcurrencyManagementType;
import jakarta.ejb.Singleton;
import jakarta.ejb.TransactionAttribute;
import java.util.concurrent.CountDownLatch;

/** Takes a while to stop, and notes if it is destroyed in that time. */
@Singleton
@ConcurrencyManagement(ConcurrencyManagementType.BEAN)
@TransactionAttribute(NOT_SUPPORTED)
public class SingletonLeaderEjb {
  private volatile boolean running;

  @Leader("singleton:${holdfast.node}")
  public void run(Hold hold) throws InterruptedException {
    running = true;
    try {
      Stage.note("singleton-" + Stage.node(), hold.names());
      new CountDownLatch(1).await();
    } finally {
      Thread.sleep(200);
      running = false;
    }
  }

  @PreDestroy
  void stop() {
    Stage.note("runs-at-pre-destroy-" + Stage.node(), running);
  }
}
