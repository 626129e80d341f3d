package com.example.shop;

/** The stock has heard from a later holder of the lock. */
public class StaleTokenException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StaleTokenException(String sku) {
    super("A later holder of the lock has used the stock of " + sku);
  }
}
