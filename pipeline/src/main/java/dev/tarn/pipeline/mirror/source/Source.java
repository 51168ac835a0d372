package dev.tarn.pipeline.mirror.source;

import java.util.List;
import java.util.OptionalLong;

/**
 * A database, as one mirror sees it. Making one connects to nothing. One thread at a time calls it.
 *
 * <p>Here and in what it returns, {@link dev.tarn.pipeline.run.Halt} is for what no retry mends,
 * such as a lost slot, and its remedy is usually {@code ALTER MIRROR … RESYNC}. Any other failure
 * is tried again later. A source that cannot be reached is a {@link TarnException} of class 08.
 *
 * <p>A mirror calls {@link #track}, {@link #start} once, {@link #snapshot} for the tables that it
 * lacks, and {@link #follow}. It may die between any two calls, and repeats them.
 */
public interface Source extends AutoCloseable {
  /** Throws 55000 unless the server and the user are fit. The hint has the statement to run. */
  void requireFit();

  /**
   * Throws 55000 unless the table can be tracked without harm to the source, which needs a key or
   * whole old rows. The hint has the statement to run.
   *
   * @param wholeOldRows a key will not do
   */
  void requireFit(SourceTable table, boolean wholeOldRows);

  /**
   * The tables of a schema as they are now, fit or not. It throws 3F000 if there is no such schema.
   * A mirror of a whole schema asks every few seconds.
   *
   * @param known the mirror's tables, from which a source without ids of its own takes them
   */
  List<SourceTable> tables(String schema, List<SourceTable> known);

  /** Has the source log the changes of just these tables, of which some may be gone. */
  void track(List<SourceTable> tables);

  /**
   * Has the source keep its log from now on, in place of whatever it kept for this mirror before.
   *
   * @return where a feed can begin. No later snapshot is before it.
   */
  Position start();

  /** The tables are tracked. Their shapes are those that the mirror saw last. */
  Snapshot snapshot(List<SourceTable> tables);

  /**
   * Delivers the transactions after a position. It halts if the source no longer has them all.
   *
   * @param from is not before any that was confirmed, but may be before some that were delivered
   */
  Feed follow(Position from, List<Followed> tables);

  /** How many bytes of log the source keeps for this mirror, which has stored this position. */
  OptionalLong retainedBytes(Position stored);

  /**
   * Removes what {@link #track} and {@link #start} set up, if anything, even while it is in use.
   */
  void remove();

  @Override
  void close();
}
