package com.example.bank;

import com.example.Sql;
import io.holdfast.Fenced;
import io.holdfast.Locked;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.util.Map;
import java.util.TreeMap;

/** Moves money between accounts that other JVMs change too. */
@ApplicationScoped
public class Bank {
  @Inject Sql sql;

  @Locked({"account:#{from}", "account:#{to}"})
  @Fenced
  @Transactional
  public void transfer(int from, int to, long cents, Runnable fraudCheck) {
    move(from, to, cents, fraudCheck);
  }

  /** The same transfer without {@code @Fenced}, to show what goes wrong. */
  @Locked({"account:#{from}", "account:#{to}"})
  @Transactional
  public void transferUnfenced(int from, int to, long cents, Runnable fraudCheck) {
    move(from, to, cents, fraudCheck);
  }

  /** Reads the balances, and later writes new ones in the order of their ids, as JPA can. */
  private void move(int from, int to, long cents, Runnable fraudCheck) {
    Map<Integer, Long> balances = new TreeMap<>();
    balances.put(from, balance(from) - cents);
    balances.put(to, balance(to) + cents);
    fraudCheck.run();
    balances.forEach((id, now) -> sql.update("UPDATE account SET cents = ? WHERE id = ?", now, id));
    sql.update("INSERT INTO transfer (payer, payee, cents) VALUES (?, ?, ?)", from, to, cents);
  }

  private long balance(int id) {
    return sql.number("SELECT cents FROM account WHERE id = ?", id);
  }
}
