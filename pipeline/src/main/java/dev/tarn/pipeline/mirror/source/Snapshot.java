package dev.tarn.pipeline.mirror.source;

import java.io.IOException;
import java.io.OutputStream;
import java.util.List;

/** Some tables as of one position. */
public interface Snapshot extends AutoCloseable {
  /** A feed can begin here. */
  Position position();

  /** The shapes of the tables at that position, without those that no longer exist. */
  List<SourceTable> tables();

  /**
   * Writes all rows as CSV: UTF-8, commas, LF, no header, a quote doubled within quotes, NULL as
   * nothing and the empty text as {@code ""}. Each call of {@code write} hands over whole rows, so
   * that the mirror can begin a new file between any two. Several threads call this at once, for
   * different tables. A failure of the stream must pass through, and end the copy.
   *
   * @param columns some of the table's, in the order to write. No other leaves the source.
   */
  void copy(SourceTable table, List<SourceColumn> columns, OutputStream out) throws IOException;

  /** Another thread may call this, to make running copies fail. */
  @Override
  void close();
}
