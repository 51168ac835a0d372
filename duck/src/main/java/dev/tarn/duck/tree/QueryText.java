package dev.tarn.duck.tree;

import dev.tarn.common.TarnException;
import java.util.List;
import java.util.Optional;

/** SQL for DuckDB's parser, which knows what the user wrote at each place of it. */
public interface QueryText {
  String sql();

  /** The index in the user's SQL of what stands at this UTF-8 offset of {@link #sql}, or -1. */
  int position(long offset);

  /** Whether {@code keyword} stands at this offset or just before it. */
  boolean follows(long offset, String keyword);

  /** The parts of the relation's name that a string holds, read as SQL would read it. */
  List<String> nameIn(String text);

  /** The error for a parser that stopped at this offset, which may lie past the end. */
  TarnException syntaxError(long offset);

  /**
   * The rows of the VALUES list that begins at this offset, if they were read beforehand and left
   * out of {@link #sql}. DuckDB's JSON takes hundreds of bytes for each cell. Of the cells, only
   * casts and arrays hold further expressions.
   */
  Optional<List<List<Expression>>> rowsAt(long offset);
}
