package dev.tarn.engine.access;

/** What can be granted. */
public enum Privilege {
  SELECT,
  INSERT,
  UPDATE,
  DELETE,
  TRUNCATE,
  /** On a schema, to reach its objects; on a branch or tag, to read it. */
  USAGE,
  /** On a schema, to make tables and views in it. */
  CREATE,
  /** On a branch, to commit to it. */
  WRITE
}
