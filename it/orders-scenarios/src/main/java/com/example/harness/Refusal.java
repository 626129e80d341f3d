package com.example.harness;

import com.example.harness.Server.Reply;

/** The answers of {@code LockExceptionMapper}. */
public enum Refusal {
  BUSY(409),
  UNAVAILABLE(503),
  LOST(500);

  private final int status;

  Refusal(int status) {
    this.status = status;
  }

  /** Looks at the body too, since a server answers 500 for any other failure as well. */
  public boolean is(Reply reply) {
    return reply.status() == status
        && reply.body().startsWith("{\"type\":\"about:blank\"")
        && reply.body().contains("\"status\":" + status);
  }
}
