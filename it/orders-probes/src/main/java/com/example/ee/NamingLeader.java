package com.example.ee;

import com.example.probes.Stage;
import io.holdfast.Leader;
import jakarta.enterprise.concurrent.ManageableThread;
import jakarta.enterprise.context.ApplicationScoped;
import java.util.concurrent.CountDownLatch;
import javax.naming.InitialContext;
import javax.naming.NamingException;

/** Notes its thread, and a name that only the application's own threads see. */
@ApplicationScoped
public class NamingLeader {
  @Leader("plain:${holdfast.node}")
  @SuppressWarnings("BanJNDI") // The name is fixed.
  public void run() throws NamingException, InterruptedException {
    boolean managed = Thread.currentThread() instanceof ManageableThread;
    String module = InitialContext.doLookup("java:module/ModuleName");
    Stage.note("plain-" + Stage.node(), (managed ? "managed" : "plain") + " in " + module);
    new CountDownLatch(1).await();
  }
}
