package com.example.orders;

/** The database refused a caller whose lock has since gone to someone else. */
public class StaleTokenException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StaleTokenException(String sku, long token) {
    super("Token " + token + " is stale for " + sku);
  }
}
