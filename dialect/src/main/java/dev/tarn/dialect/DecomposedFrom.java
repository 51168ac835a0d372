package dev.tarn.dialect;

import dev.tarn.dialect.algebra.Obstacle;
import dev.tarn.dialect.algebra.Operator;
import dev.tarn.dialect.algebra.Symbols;
import dev.tarn.duck.tree.Query;
import dev.tarn.duck.tree.Source;
import dev.tarn.duck.tree.TableReference;
import java.util.List;
import java.util.stream.Stream;

/**
 * A FROM clause as an operator, with the names by which expressions reach its columns.
 *
 * @param sorted see {@link Decomposition.Part}
 */
record DecomposedFrom(Operator operator, Sources.From names, boolean sorted) {

  /** What a SELECT without FROM reads. */
  static final DecomposedFrom NOTHING =
      new DecomposedFrom(
          new Operator.Constant("SELECT 1", List.of()),
          new Sources.From("", List.of(), List.of()),
          false);

  Scope scope() {
    return Scope.root().inner(names.relations(), names.columns());
  }

  /** {@code left} is what a lateral source may use. */
  static DecomposedFrom of(Decomposition whole, Source source, Scope left) {
    if (source instanceof TableReference table) {
      return named(
          whole.reference(table), table.binding().fullName(), Relation.Naming.TABLE, table.alias());
    } else if (source instanceof Source.Common common) {
      Decomposition.Part part = subquery(whole, whole.commonTable(common.table()).query());
      return named(
          renamed(part, common.table().columns()),
          List.of(common.table().name()),
          Relation.Naming.ALIAS,
          common.alias());
    } else if (source instanceof Source.Join join) {
      return join(whole, join);
    } else if (readsNoTable(source)) {
      return computed(whole, source, left);
    } else if (source instanceof Source.Derived derived) {
      if (derived.lateral()) {
        throw new Obstacle("a LATERAL subquery that reads a table");
      }
      return named(
          subquery(whole, derived.query()), List.of(), Relation.Naming.ALIAS, derived.alias());
    }
    throw new Obstacle(source instanceof Source.Sampled ? "a sample" : "PIVOT or UNPIVOT");
  }

  private static Decomposition.Part subquery(Decomposition whole, Query query) {
    return whole.converted(whole.query(query), Casts::settle);
  }

  private static boolean readsNoTable(Source source) {
    if (source instanceof Source.Join join) {
      return readsNoTable(join.left()) && readsNoTable(join.right());
    }
    return source instanceof Source.FunctionScan
        || (source instanceof Source.Derived derived
            && derived.query().with().isEmpty()
            && derived.query().limit().equals(Query.Limit.NONE)
            && (derived.query().body() instanceof Query.Values
                || (derived.query().body() instanceof Query.Select select
                    && select.sample().isEmpty()
                    && select.from().map(DecomposedFrom::readsNoTable).orElse(true))));
  }

  private static DecomposedFrom computed(Decomposition whole, Source source, Scope left) {
    Sources.From from = new Sources(whole.context(), left).translate(source);
    Relation relation = from.relations().get(0);
    if (!relation.complete()) {
      throw new Obstacle("a function in FROM whose columns depend on its arguments");
    }
    Decomposition.Part part =
        whole.constant(
            "SELECT " + Term.list(Field.values(from.columns())) + " FROM " + from.sql(),
            from.columns());
    return named(part, relation.name(), relation.naming(), new Source.Alias("", List.of()));
  }

  private static Decomposition.Part renamed(Decomposition.Part part, List<String> names) {
    Shape shape = new Shape(part.fields(), true, unused -> "");
    return new Decomposition.Part(
        part.operator(), Sources.renamed(shape, "", names), part.sorted());
  }

  private static DecomposedFrom named(
      Decomposition.Part part, List<String> ownName, Relation.Naming naming, Source.Alias alias) {
    List<Field> fields = renamed(part, alias.columns()).fields();
    boolean aliased = !alias.name().isEmpty();
    Relation relation =
        new Relation(
            aliased ? List.of(alias.name()) : ownName,
            aliased ? Relation.Naming.ALIAS : naming,
            "",
            fields,
            true,
            false);
    return new DecomposedFrom(
        part.operator(), new Sources.From("", List.of(relation), fields), part.sorted());
  }

  private static DecomposedFrom join(Decomposition whole, Source.Join join) {
    Source.JoinType type = join.type();
    if (type == Source.JoinType.SEMI || type == Source.JoinType.ANTI) {
      throw new Obstacle(type + " JOIN");
    } else if (join.matching() == Source.Matching.ASOF
        || join.matching() == Source.Matching.POSITIONAL) {
      throw new Obstacle(join.matching() + " JOIN");
    }
    boolean keepsLeft = type == Source.JoinType.LEFT || type == Source.JoinType.FULL;
    boolean keepsRight = type == Source.JoinType.RIGHT || type == Source.JoinType.FULL;
    DecomposedFrom left = of(whole, join.left(), Scope.root());
    DecomposedFrom right = of(whole, join.right(), left.scope());
    List<Relation> relations =
        Stream.concat(
                left.names().relations().stream().map(each -> each.optionalIf(keepsRight)),
                right.names().relations().stream().map(each -> each.optionalIf(keepsLeft)))
            .toList();
    List<String> shared =
        join.matching() == Source.Matching.NATURAL
            ? Sources.sharedNames(left.names(), right.names())
            : join.using();
    List<Field> columns =
        new Sources(whole.context(), Scope.root())
            .merged(left.names(), right.names(), shared, type);
    String condition =
        join.condition()
            .map(
                on ->
                    new Expressions(whole.context(), Scope.root().inner(relations, columns))
                        .condition(on, "JOIN/ON"))
            .orElseGet(() -> equal(left, right, shared));
    Operator operator;
    if (right.operator() instanceof Operator.Constant rows
        && !rows.columns().containsAll(Symbols.in(rows.sql()))) {
      operator = new Operator.Lateral(left.operator(), rows, keepsLeft, condition);
    } else if (type == Source.JoinType.RIGHT) {
      operator = new Operator.Join(right.operator(), left.operator(), true, false, condition);
    } else {
      operator =
          new Operator.Join(left.operator(), right.operator(), keepsLeft, keepsRight, condition);
    }
    return new DecomposedFrom(
        operator, new Sources.From("", relations, columns), left.sorted() || right.sorted());
  }

  private static String equal(DecomposedFrom left, DecomposedFrom right, List<String> shared) {
    return shared.stream()
        .map(name -> left.column(name) + " = " + right.column(name))
        .reduce((one, other) -> one + " AND " + other)
        .orElse("true");
  }

  private String column(String name) {
    return Scope.find(names.columns(), name).orElseThrow().sql();
  }
}
