package dev.tarn.catalog.store;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** What differs between the kinds of metadata database. */
public interface Store {
  /** Names the database in messages. It holds no secret. */
  String description();

  Connection connect() throws SQLException;

  /** Begins a transaction and takes the lake's one write lock, until the transaction ends. */
  List<String> begin();

  /** Whether a transaction can write without that lock, beside the one that holds it. */
  boolean writesBesideLock();

  /** Whether statements joined by semicolons run in one round trip. */
  boolean pipelines();

  /** A statement of a migration, as this store must run it. */
  String adapt(String definition);

  /** A query for the names of the tables and indexes that exist. */
  String relations();

  /** A query for what is wrong with the database's own pages, if it can tell. */
  Optional<String> damage();

  /** A query that ends the transaction of a writer that holds the lock and has gone silent. */
  Optional<String> evictStalledWriter();

  /** What readies a connection to read or write whole tables, for as long as that takes. */
  List<String> forBulk();

  /** What stays with the database when it moves or fails over, and is new in a copy. */
  String birthmark(UnaryOperator<String> query);

  /**
   * What rewrites its files without their dead rows. A PRAGMA that gives other than 0 must be run
   * again.
   */
  default List<String> scrub() {
    return List.of();
  }

  Fault explain(SQLException failure);
}
