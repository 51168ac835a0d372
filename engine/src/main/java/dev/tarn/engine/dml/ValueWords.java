package dev.tarn.engine.dml;

import dev.tarn.dialect.token.Token;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.Spots;
import dev.tarn.table.schema.TableColumn;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * Tells from its words that a SET clause moves nothing between columns, which spares it a plan for
 * its lineage. In doubt, it may.
 */
final class ValueWords {
  private static final List<String> CONSTANTS = List.of("null", "true", "false", "default");

  private ValueWords() {}

  /**
   * @param alone whether the values can read no table but through the target's row
   */
  static boolean mayMoveValues(
      SetClause set, TargetRow row, Restriction restriction, boolean alone) {
    return set.items().stream()
        .anyMatch(
            item -> {
              TableColumn own = Target.column(row.table(), item.path().get(0));
              // Within one column, a label can move to another field, and a mask can be stored.
              boolean plain = !restriction.masks(own) && Spots.parts(own.type()).isEmpty();
              List<Token> value = item.value();
              return IntStream.range(0, value.size())
                  .anyMatch(
                      i ->
                          (value.get(i).kind() == Token.Kind.SYMBOL
                                  && value.get(i).text().contains("#"))
                              || (alone
                                  ? reads(value, i, row, column -> !plain || !column.equals(own))
                                  : isVariable(value.get(i))));
            });
  }

  private static boolean isVariable(Token token) {
    return token.isName() && CONSTANTS.stream().noneMatch(token::is);
  }

  /** Whether the word may stand for a column that {@code matters}, or for the whole row. */
  private static boolean reads(
      List<Token> value, int at, TargetRow row, Predicate<TableColumn> matters) {
    if (names(value, at, row.label())) {
      boolean qualifies =
          is(value, at + 1, ".")
              && column(value, at + 2, row).isPresent()
              && !is(value, at + 3, "(");
      if (!qualifies) {
        return true;
      }
    }
    boolean isAnothers = is(value, at - 1, ".") && !names(value, at - 2, row.label());
    return names(value, at, "columns")
        || (!isAnothers && column(value, at, row).filter(matters).isPresent());
  }

  private static Optional<TableColumn> column(List<Token> value, int at, TargetRow row) {
    return row.table().definition().columns().stream()
        .filter(column -> names(value, at, column.name()))
        .findAny();
  }

  private static boolean names(List<Token> value, int at, String name) {
    return at >= 0
        && at < value.size()
        && value.get(at).isName()
        && value.get(at).text().equalsIgnoreCase(name);
  }

  private static boolean is(List<Token> value, int at, String symbol) {
    return at >= 0 && at < value.size() && value.get(at).is(symbol);
  }
}
