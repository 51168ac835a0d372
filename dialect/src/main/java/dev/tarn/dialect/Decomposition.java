package dev.tarn.dialect;

import static java.util.Objects.requireNonNull;

import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.dialect.algebra.Algebra;
import dev.tarn.dialect.algebra.Measure;
import dev.tarn.dialect.algebra.Obstacle;
import dev.tarn.dialect.algebra.Operator;
import dev.tarn.dialect.algebra.Symbols;
import dev.tarn.duck.tree.Expression;
import dev.tarn.duck.tree.Query;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.duck.tree.TableReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Takes one bound query apart into operators. Its expressions are translated as they are for the
 * query itself, so the two give the same answers.
 */
final class Decomposition {

  /** Each mention of a view or a common table is unfolded, which can double them at each level. */
  private static final int MOST_COLUMNS = 20_000;

  private final Context context;
  private final Algebra.Views views;
  private final Symbols symbols;
  private final Map<Integer, Query.CommonTable> commonTables = new HashMap<>();

  /**
   * A query's rows.
   *
   * @param fields each a column of the operator, or a literal that has no type yet
   * @param sorted whether a subquery within has sorted them, which an aggregate could notice
   */
  record Part(Operator operator, List<Field> fields, boolean sorted) {}

  Decomposition(Context context, Algebra.Views views, Symbols symbols) {
    this.context = context;
    this.views = views;
    this.symbols = symbols;
  }

  Context context() {
    return context;
  }

  Symbols symbols() {
    return symbols;
  }

  Algebra whole(QueryTree tree) {
    Part part = shown(tree);
    List<String> outputs = new ArrayList<>();
    List<Operator.Value> copies = new ArrayList<>();
    for (String column : Term.sqlOf(Field.values(part.fields()))) {
      if (outputs.contains(column)) {
        copies.add(new Operator.Value(symbols.next(), column, false));
        outputs.add(copies.get(copies.size() - 1).name());
      } else {
        outputs.add(column);
      }
    }
    return new Algebra(computing(part.operator(), copies), outputs);
  }

  /** With the values that a client or a view gets. */
  private Part shown(QueryTree tree) {
    for (Expression expression : tree.expressions()) {
      if (expression instanceof Expression.Scalar
          || expression instanceof Expression.Exists
          || expression instanceof Expression.Any) {
        throw new Obstacle("a subquery outside FROM");
      } else if (expression instanceof Expression.Collate) {
        throw new Obstacle("COLLATE");
      }
    }
    return converted(query(tree.root()), value -> Casts.settle(context.shown(value)));
  }

  /** The rows of a table or a view, with the columns and the types of its binding. */
  Part reference(TableReference reference) {
    List<Column> columns = reference.binding().columns();
    Optional<Algebra.ViewBody> view = views.behind(reference);
    List<Field> fields = new ArrayList<>();
    if (view.isPresent()) {
      Part body = new Decomposition(context, views, symbols).shown(view.get().tree());
      for (Column column : columns) {
        Term value = body.fields().get(view.get().columns().indexOf(column.name())).value();
        fields.add(new Field(column.name(), Term.column(value.sql(), column.type())));
      }
      return new Part(body.operator(), fields, body.sorted());
    }
    List<Operator.Value> values = new ArrayList<>();
    for (Column column : columns) {
      String name = symbols.next();
      values.add(new Operator.Value(name, Quoting.identifier(column.name()), false));
      fields.add(new Field(column.name(), Term.column(name, column.type())));
    }
    return new Part(new Operator.Scan(reference, values), fields, false);
  }

  Query.CommonTable commonTable(Query.CommonName name) {
    return requireNonNull(commonTables.get(name.id()));
  }

  Part query(Query query) {
    if (!query.limit().equals(Query.Limit.NONE)) {
      throw new Obstacle("LIMIT or OFFSET");
    } else if (symbols.count() > MOST_COLUMNS) {
      throw new Obstacle("too many mentions of views and common tables");
    }
    query.with().forEach(table -> commonTables.put(table.name().id(), table));
    Part part;
    if (query.body() instanceof Query.Select select) {
      part = new DecomposedSelect(this, select).part(query.order());
    } else if (query.body() instanceof Query.Combination combination) {
      part = union(combination);
    } else if (query.body() instanceof Query.Values values) {
      Shape shape =
          new ValueLists(new Expressions(context, Scope.root())).translate(values).settled();
      part = constant(shape.sql(), shape.fields());
    } else {
      throw new Obstacle("a recursive common table");
    }
    // The ORDER BY of a DISTINCT ON is there to choose rows.
    boolean chooses =
        query.body() instanceof Query.Select select
            && select.distinctOn().filter(keys -> !keys.isEmpty()).isPresent();
    return new Part(
        part.operator(), part.fields(), part.sorted() || (!query.order().isEmpty() && !chooses));
  }

  /** The rows of SQL that reads no table. */
  Part constant(String sql, List<Field> columns) {
    List<Field> fields =
        columns.stream()
            .map(field -> new Field(field.name(), field.value().asColumn(symbols.next())))
            .toList();
    List<String> names = Term.sqlOf(Field.values(fields));
    return new Part(
        new Operator.Constant(
            "SELECT * FROM (" + sql + ") AS listed(" + String.join(", ", names) + ")", names),
        fields,
        false);
  }

  private Part union(Query.Combination combination) {
    if (combination.operator() != Query.SetOperator.UNION) {
      throw new Obstacle(combination.operator().name().replace('_', ' '));
    }
    List<Part> operands = combination.operands().stream().map(this::query).toList();
    List<Field> fields = new ArrayList<>();
    List<List<Term>> unified = new ArrayList<>();
    for (Field first : operands.get(0).fields()) {
      int place = fields.size();
      unified.add(
          Unification.of(
              operands.stream().map(operand -> operand.fields().get(place).value()).toList(),
              "UNION"));
      fields.add(new Field(first.name(), unified.get(place).get(0).asColumn(symbols.next())));
    }
    List<String> names = Term.sqlOf(Field.values(fields));
    List<Operator> inputs = new ArrayList<>();
    for (Part operand : operands) {
      int side = inputs.size();
      inputs.add(
          computing(
              operand.operator(),
              IntStream.range(0, names.size())
                  .mapToObj(
                      i -> new Operator.Value(names.get(i), unified.get(i).get(side).sql(), false))
                  .toList()));
    }
    Part all =
        new Part(
            new Operator.Union(inputs, names), fields, operands.stream().anyMatch(Part::sorted));
    return combination.all() ? all : distinct(all);
  }

  Part distinct(Part part) {
    List<String> keys =
        Term.sqlOf(Field.values(part.fields())).stream()
            .filter(Symbols::isColumn)
            .distinct()
            .toList();
    // Without any key, there would be a row even for none.
    List<Operator.Value> standIn =
        keys.isEmpty() ? List.of(new Operator.Value(symbols.next(), "1", false)) : List.of();
    return new Part(
        new Operator.Aggregate(
            computing(part.operator(), standIn),
            Symbols.both(keys, Operator.Value.names(standIn)),
            List.of(new Measure.Count(symbols.next(), Optional.empty()))),
        part.fields(),
        false);
  }

  /** The same rows, with a column for what each field is converted to. */
  Part converted(Part part, UnaryOperator<Term> conversion) {
    List<Operator.Value> values = new ArrayList<>();
    List<Field> fields = new ArrayList<>();
    for (Field field : part.fields()) {
      Term value = conversion.apply(field.value());
      String name = value.sql();
      if (!Symbols.isColumn(name)) {
        name = symbols.next();
        values.add(new Operator.Value(name, value.sql(), false));
      }
      fields.add(new Field(field.name(), value.asColumn(name)));
    }
    return new Part(computing(part.operator(), values), fields, part.sorted());
  }

  static Operator computing(Operator input, List<Operator.Value> values) {
    return values.isEmpty() ? input : new Operator.Compute(input, List.copyOf(values));
  }
}
