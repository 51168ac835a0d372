package dev.tarn.cli.sql;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one result, row by row. */
public interface RowSink {
  default void begin(List<Heading> headings) {}

  /** Takes each value in PostgreSQL's text form, or null for NULL. */
  void row(List<@Nullable String> values);

  /** Follows the last row of a result that is complete. */
  default void end() {}
}
