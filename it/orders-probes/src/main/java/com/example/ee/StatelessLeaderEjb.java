package com.example.ee;

import static jakarta.ejb.TransactionAttributeType.NOT_SUPPORTED;

import com.example.probes.Stage;
import io.holdfast.Leader;
import jakarta.annotation.Resource;
import jakarta.ejb.SessionContext;
import jakarta.ejb.Stateless;
import jakarta.ejb.TransactionAttribute;
import java.util.concurrent.CountDownLatch;

/** Only a call through the container has a business interface. */
@Stateless
@TransactionAttribute(NOT_SUPPORTED)
public class StatelessLeaderEjb implements LeaderView {
  @Resource SessionContext context;

  @Override
  @Leader("stateless:${holdfast.node}")
  public void run() throws InterruptedException {
    Stage.note("stateless-" + Stage.node(), context.getInvokedBusinessInterface().getName());
    new CountDownLatch(1).await();
  }
}
