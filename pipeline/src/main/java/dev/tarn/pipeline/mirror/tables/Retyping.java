package dev.tarn.pipeline.mirror.tables;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.MirrorName;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.run.Halt;
import dev.tarn.table.schema.IcebergTypes;
import java.util.Map;
import java.util.Optional;

/** What the lake does when a column of the source changes its type, from least to most. */
public enum Retyping {
  /** The lake's type holds the new one's values. */
  KEEP,
  /** The stored files are valid under the new type. */
  WIDEN,
  /** The new type holds every value, but stores it otherwise, so the table is copied again. */
  REWRITE,
  /** Queries may break, so it takes a RESYNC. */
  INCOMPATIBLE;

  public static Retyping of(SqlType from, SqlType to) {
    if (IcebergTypes.widens(to, from)) {
      return KEEP;
    } else if (IcebergTypes.widens(from, to)) {
      return WIDEN;
    }
    return to instanceof SqlType.Decimal wide
            && asDecimal(from)
                .filter(
                    narrow ->
                        narrow.scale() <= wide.scale()
                            && narrow.precision() - narrow.scale()
                                <= wide.precision() - wide.scale())
                .isPresent()
        ? REWRITE
        : INCOMPATIBLE;
  }

  private static Optional<SqlType.Decimal> asDecimal(SqlType type) {
    if (type instanceof SqlType.Decimal decimal) {
      return Optional.of(decimal);
    }
    return Optional.ofNullable(
            Map.<SqlType, Integer>of(
                    SqlType.Simple.SMALLINT,
                    5,
                    SqlType.Simple.INTEGER,
                    10,
                    SqlType.Simple.BIGINT,
                    19)
                .get(type))
        .map(digits -> new SqlType.Decimal(digits, 0));
  }

  public static Halt halt(MirrorName mirror, SourceTable table, SourceColumn column, SqlType from) {
    return new Halt(
        new TarnException(
                ErrorCode.DATATYPE_MISMATCH,
                "column \"%s\" of %s has changed from %s to %s, which does not widen it",
                column.name(),
                table.title(),
                from.sqlName(),
                column.type().sqlName())
            .withHint(
                "%s TABLE %s copies the table again, with the new type.",
                mirror.resync(), table.title()));
  }
}
