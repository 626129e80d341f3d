package com.example.orders;

/** A request for some units of one article. */
public record Order(String sku, int quantity) {}
