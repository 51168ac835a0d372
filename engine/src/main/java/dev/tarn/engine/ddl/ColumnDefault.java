package dev.tarn.engine.ddl;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.Assignment;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Token;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.table.schema.DefinitionEditor;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** A column's default, checked when it is declared. */
final class ColumnDefault {
  private static final Set<String> CHANGING =
      Set.of(
          "user",
          "session_user",
          "localtime",
          "localtimestamp",
          "now",
          "today",
          "tomorrow",
          "yesterday");

  private final Context context;
  private final Column column;
  private final List<Token> expression;

  ColumnDefault(Context context, Column column, List<Token> expression) {
    this.context = context;
    this.column = column;
    this.expression = expression;
    if (expression.stream()
        .anyMatch(
            token ->
                token.is("select")
                    || token.is("values")
                    || token.is("table")
                    || token.kind() == Token.Kind.PARAMETER)) {
      throw subquery();
    }
    evaluate(UnaryOperator.identity());
  }

  private TarnException subquery() {
    return new TarnException(
            ErrorCode.NOT_SUPPORTED, "cannot use a subquery or a parameter in a DEFAULT expression")
        .at(expression.get(0).start());
  }

  /** Its SQL, unless it is NULL, which is no default at all. */
  Optional<String> sql() {
    // Such a constant means one instant, whatever the time zone of the session that inserts.
    boolean zoned =
        column.type() == SqlType.Simple.TIMESTAMPTZ
            || column.type() == SqlType.Simple.TIMESTAMPTZ_NS;
    if (zoned && constant().isPresent()) {
      return evaluate(UnaryOperator.identity()).map(Quoting::literal);
    }
    return Optional.of(Fragment.render(expression)).filter(sql -> !sql.equals("null"));
  }

  /** Its value, if it is written without functions, and so is the same whenever it is used. */
  Optional<DefinitionEditor.Constant> constant() {
    for (int i = 0; i < expression.size(); i++) {
      Token token = expression.get(i);
      boolean type =
          token.is("cast")
              || (i > 0 && (expression.get(i - 1).is("::") || expression.get(i - 1).is("as")));
      boolean call =
          token.isName() && !type && i + 1 < expression.size() && expression.get(i + 1).is("(");
      if (call
          || (token.isName() && token.text().startsWith("current_"))
          || CHANGING.contains(token.text().toLowerCase(Locale.ROOT))) {
        return Optional.empty();
      }
    }
    return Optional.of(this::evaluate);
  }

  private Optional<String> evaluate(UnaryOperator<String> form) {
    try (Pipeline pipeline = new Pipeline(context)) {
      Query query =
          pipeline.bind(Fragment.of("SELECT").add(Assignment.of(expression, column)).tokens());
      if (pipeline.gate().hasAdmittedARelation()) {
        throw subquery();
      }
      return pipeline.evaluate(query, form).text();
    }
  }

  void setOn(DefinitionEditor editor) {
    editor.setDefault(column.name(), sql(), constant());
  }
}
