package dev.tarn.duck.plan;

import java.util.List;
import java.util.stream.Stream;

/**
 * A place from which a query takes values.
 *
 * @param path a column's name, and then those of the struct fields within it
 */
public record Origin(String relation, List<String> path) {
  public Origin {
    path = List.copyOf(path);
  }

  public String column() {
    return path.get(0);
  }

  Origin field(String name) {
    return new Origin(relation, Stream.concat(path.stream(), Stream.of(name)).toList());
  }
}
