package com.example.orders;

/** A request asked for more stock or money than there is. The message is for the client. */
public class DeclinedException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  DeclinedException(String reason) {
    super(reason);
  }
}
