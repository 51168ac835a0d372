package dev.tarn.pipeline.dynamic;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.pipeline.Keepers;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.table.View;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What is stored of a dynamic table besides the table itself.
 *
 * @param relations what the names in the query stood for when it was made
 * @param sparkSchema present if the query is in Spark SQL: the schema of the names that have none
 */
record Definition(
    String sql,
    List<Relation> relations,
    String timeZone,
    TargetLag lag,
    RefreshMode mode,
    Optional<String> sparkSchema) {

  /** The names of the constants are stored. */
  enum RefreshMode {
    AUTO,
    /** Also where a full refresh would be cheaper. */
    INCREMENTAL,
    FULL;

    static RefreshMode parse(TokenCursor cursor) {
      cursor.optional("=");
      for (RefreshMode mode : values()) {
        if (cursor.accept(mode.label())) {
          return mode;
        }
      }
      throw cursor.unexpected().withHint("REFRESH_MODE is AUTO, INCREMENTAL or FULL.");
    }

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** A {@link View.Binding}, in a form whose JSON keeps the columns in order. */
  record Relation(
      List<String> name,
      long object,
      String schema,
      List<Integer> ids,
      List<String> columns,
      List<String> used) {
    static Relation of(List<String> name, View.Binding binding) {
      return new Relation(
          name,
          binding.object().value(),
          binding.schema(),
          List.copyOf(binding.columns().keySet()),
          List.copyOf(binding.columns().values()),
          binding.used().stream().sorted().toList());
    }

    View.Binding binding() {
      Map<Integer, String> known = new LinkedHashMap<>();
      ids.forEach(id -> known.put(id, columns.get(known.size())));
      return new View.Binding(new ObjectId(object), schema, known, Set.copyOf(used));
    }
  }

  static Definition of(Pipeline pipeline) {
    return Specs.read(pipeline.spec(), Definition.class);
  }

  static ObjectId tableOf(Pipeline pipeline) {
    return new ObjectId(Long.parseLong(pipeline.name()));
  }

  /** The definition of a table, if it is a dynamic one. */
  static Optional<Pipeline> keeperOf(Rules rules, ObjectId table) {
    return Keepers.of(rules, table).filter(keeper -> keeper.kind() == Pipeline.Kind.DYNAMIC_TABLE);
  }

  View view() {
    return new View(
        sql,
        List.of(),
        relations.stream().collect(toMap(Relation::name, Relation::binding)),
        Optional.empty());
  }

  Definition with(TargetLag other) {
    return new Definition(sql, relations, timeZone, other, mode, sparkSchema);
  }

  Definition with(RefreshMode other) {
    if (sparkSchema.isPresent() && other == RefreshMode.INCREMENTAL) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED, "a table on a compute cannot be refreshed incrementally")
          .withHint("Leave REFRESH_MODE out, or COMPUTE.");
    }
    return new Definition(sql, relations, timeZone, lag, other, sparkSchema);
  }
}
