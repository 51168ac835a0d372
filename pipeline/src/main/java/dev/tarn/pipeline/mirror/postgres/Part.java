package dev.tarn.pipeline.mirror.postgres;

import java.util.List;

/**
 * A table, or one of its partitions at any depth.
 *
 * @param title quoted and with its schema
 * @param file changes when it is rewritten or truncated. It is 0 if its rows are in partitions.
 * @param attached the transaction that made it a partition
 * @param bornAttached it was made as a partition and never truncated or rewritten, so the log tells
 *     all its rows
 * @param identity its {@code relreplident}
 * @param key the names of the columns of its replica identity's index, or else of its primary key
 * @param deferrable that index may hold a key twice for a while
 */
record Part(
    long oid,
    String title,
    long file,
    long attached,
    boolean bornAttached,
    boolean logged,
    char identity,
    List<String> key,
    boolean deferrable) {
  boolean holdsRows() {
    return file != 0;
  }

  boolean logsWholeRows() {
    return identity == 'f';
  }

  /** If not, the source refuses its updates and deletes for as long as it is published. */
  boolean hasIdentity() {
    return logsWholeRows() || (identity != 'n' && !key.isEmpty() && !deferrable);
  }
}
