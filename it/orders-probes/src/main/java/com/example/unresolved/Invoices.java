package com.example.unresolved;

import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.transaction.Transactional;

/** Names a data source that is not there, which must stop a deployment. */
@ApplicationScoped
public class Invoices {
  @Locked("invoices")
  @Fenced("jdbc/nowhere")
  @Transactional
  public void cancel() {}
}
