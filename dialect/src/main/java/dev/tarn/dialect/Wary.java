package dev.tarn.dialect;

import dev.tarn.duck.Fallible;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Expression.Operation;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Marks as {@link Fallible} all that a query computes from columns, and what goes into it, whatever
 * DuckDB thinks of it. Comparisons and logic stay open, to join and to prune by.
 */
final class Wary {
  private static final Set<Operation.Kind> COMPUTING =
      Set.of(Operation.Kind.SUBSCRIPT, Operation.Kind.SLICE, Operation.Kind.FIELD);

  private int names;
  private boolean withinComputation;

  Term translate(Expression expression, Supplier<Term> translation) {
    int namesBefore = names;
    boolean operand = withinComputation;
    withinComputation = computes(expression);
    Term term;
    try {
      term = translation.get();
    } finally {
      withinComputation = operand;
    }
    if (expression instanceof Expression.Name
        || expression instanceof Expression.Positional
        || expression instanceof Expression.Star) {
      names++;
    }
    boolean marked =
        names > namesBefore
            && isValue(expression, term)
            && (operand || (computes(expression) && term.origin() != Term.Plain.COLUMN));
    return marked
        ? new Term(Fallible.mark(term.sql()), term.type(), term.unconstrained(), term.origin())
        : term;
  }

  /** An aggregate or a window never filters a scan. */
  private static boolean computes(Expression expression) {
    if (expression instanceof Expression.Call call) {
      return call.aggregation().window().isEmpty()
          && !call.name().equals("unnest")
          && !AllowList.section("aggregates").contains(call.name());
    }
    return expression instanceof Expression.Cast
        || (expression instanceof Operation operation && COMPUTING.contains(operation.kind()));
  }

  private static boolean isValue(Expression expression, Term term) {
    return (term.origin() == Term.Plain.COMPUTED
            || term.origin() == Term.Plain.COLUMN
            || term.origin() instanceof Term.DatePart)
        && !(expression instanceof Expression.Star star && !star.columns())
        && !(expression instanceof Operation operation
            && operation.kind() == Operation.Kind.UNPACK);
  }
}
