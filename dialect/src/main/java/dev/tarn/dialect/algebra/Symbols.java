package dev.tarn.dialect.algebra;

import dev.tarn.dialect.syntax.Markers;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The names of operators' columns, which can be told from all else in Tarn's own SQL. */
public final class Symbols {

  private static final String PREFIX = Markers.INTERNAL + "_v";
  private static final char END = '_';

  private int count;

  public String next() {
    return PREFIX + ++count + END;
  }

  /** How many have been given out. */
  public int count() {
    return count;
  }

  /** The columns that some SQL names. A string in it can only add to them. */
  public static Set<String> in(String sql) {
    Set<String> names = new LinkedHashSet<>();
    for (int at = sql.indexOf(PREFIX); at >= 0; at = sql.indexOf(PREFIX, at + 1)) {
      int end = sql.indexOf(END, at + PREFIX.length());
      if (end >= 0) {
        names.add(sql.substring(at, end + 1));
      }
    }
    return names;
  }

  /** Whether the SQL is just a column. */
  public static boolean isColumn(String sql) {
    return in(sql).contains(sql);
  }

  /** The columns of either, once each. */
  public static List<String> both(Collection<String> first, Collection<String> second) {
    return Stream.concat(first.stream(), second.stream()).distinct().toList();
  }
}
