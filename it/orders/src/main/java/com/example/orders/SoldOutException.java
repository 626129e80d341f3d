package com.example.orders;

/** An order asked for more than is in stock. */
public class SoldOutException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  SoldOutException(String sku) {
    super("Not enough of " + sku + " in stock");
  }
}
