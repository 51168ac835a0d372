package dev.tarn.engine.govern;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Notice;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Checks the expression of a new policy or mask, and binds its names. */
final class NewRule {
  /** A label's rule must suit one of these at least, or a column that has the label. */
  private static final List<SqlType> USUAL_TYPES =
      List.of(
          Simple.TEXT,
          Simple.BIGINT,
          Simple.INTEGER,
          Simple.DATE,
          Simple.TIMESTAMPTZ,
          Simple.TIMESTAMP,
          Simple.UUID,
          Simple.BOOLEAN,
          Simple.DOUBLE,
          SqlType.Decimal.DEFAULT,
          Simple.BYTEA,
          Simple.JSONB,
          new SqlType.ArrayOf(Simple.TEXT));

  private final Place.Open place;
  private final Context context;
  private final List<Token> expression;
  private final boolean isMask;

  private NewRule(Place.Open place, List<Token> expression, boolean isMask) {
    this.place = place;
    this.context = place.context();
    this.expression = expression;
    this.isMask = isMask;
  }

  static String policy(Place.Open place, List<Token> expression) {
    return new NewRule(place, expression, false).encoded(Optional.empty());
  }

  /** {@code path} is absent for a label's. */
  static String mask(Place.Open place, List<Token> expression, Optional<List<String>> path) {
    return new NewRule(place, expression, true).encoded(path);
  }

  static List<Token> parse(TokenCursor cursor) {
    if (cursor.sees("(", ")")) {
      cursor.next();
      throw cursor.unexpected();
    }
    return cursor.parenthesized();
  }

  private String encoded(Optional<List<String>> path) {
    RuleText text = place.table().map(table -> onTable(table, path)).orElseGet(this::onLabel);
    return encoded(context, text);
  }

  static String encoded(Context context, RuleText text) {
    text.relations()
        .forEach(
            (name, binding) -> requireOnMain(context, String.join(".", name), binding.object()));
    return text.encode();
  }

  private RuleText onTable(Table table, Optional<List<String>> path) {
    List<TableColumn> columns = table.definition().columns();
    Optional<Column> target =
        path.map(names -> new Column(names.get(names.size() - 1), Spots.typeAt(table, names)));
    List<Column> row = new ArrayList<>(columns.stream().map(TableColumn::column).toList());
    target
        .filter(unused -> table.definition().find(RuleText.VALUE).isEmpty())
        .ifPresent(column -> row.add(new Column(RuleText.VALUE, column.type())));
    return bound(row, target);
  }

  /** A mask gives NULL for the columns that it does not suit, but a policy would hide every row. */
  private RuleText onLabel() {
    List<RuleText> bound = new ArrayList<>();
    List<TarnException> failures = new ArrayList<>();
    Map<SqlType, String> labelled =
        Labels.typesOf(context, ((Subject.OfLabel) place.subject()).label());
    for (SqlType type :
        Stream.concat(labelled.keySet().stream(), USUAL_TYPES.stream()).distinct().toList()) {
      if (!bound.isEmpty() && !labelled.containsKey(type)) {
        break;
      }
      Column value = new Column(RuleText.VALUE, type);
      try {
        bound.add(bound(List.of(value), Optional.of(value).filter(unused -> isMask)));
      } catch (TarnException unsuited) {
        context.cancellation().check();
        failures.add(unsuited);
        if (labelled.containsKey(type) && !isMask) {
          throw unsuited.withDetail(
              "Column %s has the label, and is of type %s.", labelled.get(type), type.sqlName());
        } else if (labelled.containsKey(type)) {
          context.notice(
              Notice.of(
                  "the mask does not suit columns of type "
                      + type.sqlName()
                      + ", such as "
                      + labelled.get(type)
                      + ", so it shows them as NULL"));
        }
      }
    }
    return bound.stream().findFirst().orElseThrow(() -> failures.get(0));
  }

  private RuleText bound(List<Column> row, Optional<Column> target) {
    String name = place.table().map(table -> table.entry().name()).orElse("");
    try (Pipeline pipeline = new Pipeline(context)) {
      Set<String> used = pipeline.gate().checkRule(expression, name, row, target);
      Map<Integer, String> columns = new TreeMap<>();
      Map<Integer, String> fields = new TreeMap<>();
      place
          .table()
          .ifPresent(
              table ->
                  table.definition().columns().stream()
                      .filter(column -> used.contains(column.name()))
                      .forEach(
                          column -> {
                            columns.put(column.id(), column.name());
                            addFields(table, List.of(column.name()), column.type(), fields);
                          }));
      return new RuleText(
          Fragment.render(expression), name, columns, fields, pipeline.resolvedNames());
    }
  }

  private static void addFields(
      Table table, List<String> path, SqlType type, Map<Integer, String> fields) {
    for (Column part : Spots.parts(type)) {
      List<String> below = Spots.below(path, part.name());
      fields.put(table.fieldId(below).orElseThrow(), part.name());
      addFields(table, below, part.type(), fields);
    }
  }

  private static void requireOnMain(Context context, String name, ObjectId object) {
    if (MainObjects.of(context)
        .live(object)
        .filter(entry -> !entry.parent().equals(TemporaryObjects.SCHEMA))
        .isEmpty()) {
      throw new TarnException(
              ErrorCode.UNDEFINED_TABLE, "relation \"%s\" does not exist on main", name)
          .withDetail("A rule holds on every branch, so it reads the head of main.");
    }
  }
}
