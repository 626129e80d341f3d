package com.example.orders;

import jakarta.persistence.Entity;
import jakarta.persistence.GeneratedValue;
import jakarta.persistence.GenerationType;
import jakarta.persistence.Id;
import jakarta.persistence.Table;

/** The record of one transfer. */
@Entity
@Table(name = "ledger")
public class LedgerEntry {
  @Id
  @GeneratedValue(strategy = GenerationType.IDENTITY)
  long id;

  long payer;
  long payee;
  long cents;

  protected LedgerEntry() {}

  public LedgerEntry(long payer, long payee, long cents) {
    this.payer = payer;
    this.payee = payee;
    this.cents = cents;
  }
}
