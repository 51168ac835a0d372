package dev.tarn.dialect.algebra;

import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import java.util.List;
import java.util.Optional;

/**
 * A query taken apart.
 *
 * @param outputs the columns of the root that the query gives, in order. None is there twice.
 */
public record Algebra(Operator root, List<String> outputs) {

  /** Tells a table's name from a view's. */
  @FunctionalInterface
  public interface Views {
    Optional<ViewBody> behind(TableReference reference);
  }

  /** A view's bound query, and the names that the view gives to its columns. */
  public record ViewBody(QueryTree tree, List<String> columns) {}
}
