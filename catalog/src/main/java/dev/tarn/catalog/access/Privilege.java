package dev.tarn.catalog.access;

import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** What can be granted, in the order in which PostgreSQL writes an access control list. */
public enum Privilege {
  INSERT('a'),
  SELECT('r'),
  UPDATE('w'),
  DELETE('d'),
  TRUNCATE('D'),
  /** Part of PostgreSQL's ALL. There are no foreign keys for it to guard. */
  REFERENCES('x'),
  /** Part of PostgreSQL's ALL. There are no triggers for it to guard. */
  TRIGGER('t'),
  /**
   * On a schema, to reach its objects; on a branch or tag, to read it; on a compute, to send it
   * work.
   */
  USAGE('U'),
  /** On a schema, to make tables and views in it; on the database, to make schemas. */
  CREATE('C'),
  TEMPORARY('T'),
  CONNECT('c'),
  /** On a location, to load its files. */
  READ('R'),
  /** On a branch, to commit to it; on a location, to make and replace files there. */
  WRITE('W');

  /** Those that a schema can grant on all of its tables and views, present and future. */
  public static final Set<Privilege> ON_ROWS = Set.of(INSERT, SELECT, UPDATE, DELETE, TRUNCATE);

  /** Those that can be granted on a column. */
  public static final Set<Privilege> ON_COLUMNS = Set.of(INSERT, SELECT, UPDATE, REFERENCES);

  private final char letter;

  Privilege(char letter) {
    this.letter = letter;
  }

  /** The privilege that a word of SQL names, in any case. */
  public static Optional<Privilege> named(String word) {
    return Stream.of(values())
        .filter(
            known ->
                known.name().equalsIgnoreCase(word)
                    || (known == TEMPORARY && word.equalsIgnoreCase("temp")))
        .findAny();
  }

  /** How an {@code aclitem} shows it. */
  public char letter() {
    return letter;
  }
}
