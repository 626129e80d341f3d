package com.example.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** A balance. It needs no version and no token: the fence is in a table of its own. */
@Entity
@Table(name = "accounts")
public class Account {
  @Id long id;
  long balance;

  public void withdraw(long cents) {
    if (cents > balance) {
      throw new DeclinedException("Insufficient funds");
    }
    balance -= cents;
  }

  public void deposit(long cents) {
    balance = Math.addExact(balance, cents);
  }
}
