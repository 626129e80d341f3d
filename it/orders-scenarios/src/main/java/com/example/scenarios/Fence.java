package com.example.scenarios;

import com.example.harness.Postgres;
import java.sql.SQLException;

/**
 * A probe that fences the lock whose name ends its path.
 *
 * @param table where it must record the token
 */
public record Fence(String probe, Table table) {
  static final Table MAIN = new Table("public.holdfast_fence");
  static final Table ARCHIVE = new Table("archive.holdfast_fence");

  /** The fence table of one data source. */
  public record Table(String name) {
    /** Returns zero if the lock has no row. */
    long token(Postgres database, String lock) throws SQLException {
      return database.number("SELECT max(token) FROM %s WHERE id = %s".formatted(name, id(lock)));
    }

    /** Makes it look as if a later holder than any of the servers' had been here. */
    void overtake(Postgres database, String lock) throws SQLException {
      database.execute("INSERT INTO %s VALUES (%s, %d)".formatted(name, id(lock), Long.MAX_VALUE));
    }

    private static String id(String lock) {
      return "encode(sha256('holdfast:" + lock + "'), 'hex')";
    }
  }
}
