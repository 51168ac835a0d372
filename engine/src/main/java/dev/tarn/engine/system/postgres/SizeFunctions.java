package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static java.util.Objects.requireNonNull;

import dev.tarn.dialect.routine.Routines;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.Relation;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** The functions that tell how many bytes the current files of tables take. */
public final class SizeFunctions {
  private static final List<String> UNITS = List.of("bytes", "kB", "MB", "GB", "TB", "PB");
  private static final BigDecimal STEP = BigDecimal.valueOf(1024);

  /** A size that comes to this many of a unit is shown in the next. */
  private static final BigDecimal LIMIT = STEP.multiply(BigDecimal.TEN);

  private SizeFunctions() {}

  public static List<CatalogFunction> all() {
    Function<Call, Object> size =
        call -> call.relation(0).filter(call.inventory()::mayRead).map(Relation::size);
    return List.of(
        unary("pg_relation_size", BIGINT, size),
        unary("pg_table_size", BIGINT, size),
        unary("pg_total_relation_size", BIGINT, size),
        unary("pg_indexes_size", BIGINT, call -> call.relation(0).map(relation -> 0L)),
        unary("pg_database_size", BIGINT, SizeFunctions::databaseSize),
        unary("pg_size_pretty", TEXT, call -> pretty(call.text(0))));
  }

  private static Optional<Long> databaseSize(Call call) {
    return AccessFunctions.database(call, 0)
        .map(
            lake ->
                call.relations()
                    .tables()
                    .filter(
                        table -> !table.schema().isTemporary() && call.inventory().mayRead(table))
                    .mapToLong(Relation::size)
                    .sum());
  }

  private static String pretty(String text) {
    BigDecimal bytes = new BigDecimal(requireNonNull(Routines.call("input.numeric", text)));
    BigDecimal shown = bytes;
    int unit = 0;
    while (shown.abs().compareTo(LIMIT) >= 0 && unit < UNITS.size() - 1) {
      unit++;
      shown = bytes.divide(STEP.pow(unit), 0, RoundingMode.HALF_UP);
    }
    return shown.toPlainString() + " " + UNITS.get(unit);
  }
}
