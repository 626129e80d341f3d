package com.example.ee;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** A counter as an entity, whose change is written only when the transaction completes. */
@Entity
@Table(name = "counters")
public class CounterRow {
  @Id private String name;
  private int value;

  public String name() {
    return name;
  }

  public void increment() {
    value = Math.incrementExact(value);
  }
}
