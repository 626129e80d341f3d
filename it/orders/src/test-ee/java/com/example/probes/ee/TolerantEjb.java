package com.example.probes.ee;

import com.example.probes.FaultToleranceProbes;
import com.example.probes.Stubborn;
import io.holdfast.LockManager;
import io.holdfast.Locked;
import jakarta.ejb.Stateless;
import jakarta.inject.Inject;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.faulttolerance.Asynchronous;
import org.eclipse.microprofile.faulttolerance.Timeout;

/** An EJB whose method Fault Tolerance would move to another thread. */
@Stateless
public class TolerantEjb {
  @Inject LockManager locks;

  @Locked(value = "#{name}", waitTime = "3s")
  @Asynchronous
  @Timeout(FaultToleranceProbes.TIMEOUT)
  public CompletionStage<String> timeout(String name) {
    return Stubborn.block(name, locks.currentHold());
  }
}
