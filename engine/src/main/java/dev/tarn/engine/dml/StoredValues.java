package dev.tarn.engine.dml;

import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import dev.tarn.dialect.PlainTimes;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.Optional;
import java.util.UUID;

/** Turns a column's constant into the Java value by which Iceberg knows it. */
final class StoredValues {
  private StoredValues() {}

  /** It is absent for a type or a value that is left to the engine. */
  static Optional<?> of(String text, SqlType type, ZoneId zone) {
    if (type instanceof SqlType.Varchar) {
      return Optional.of(text);
    } else if (type instanceof SqlType.Decimal decimal) {
      return Optional.of(new BigDecimal(text).setScale(decimal.scale()));
    }
    return type instanceof Simple simple ? simple(text, simple, zone) : Optional.empty();
  }

  private static Optional<?> simple(String text, Simple type, ZoneId zone) {
    return switch (type) {
      case BOOLEAN -> Optional.of(Boolean.valueOf(text));
      case SMALLINT, INTEGER -> Optional.of(Integer.valueOf(text));
      case BIGINT -> Optional.of(Long.valueOf(text));
      case REAL -> Optional.of(Float.valueOf(javaFloat(text)));
      case DOUBLE -> Optional.of(Double.valueOf(javaFloat(text)));
      case TEXT, JSON, JSONB -> Optional.of(text);
      case UUID -> Optional.of(UUID.fromString(text));
      case BYTEA -> Optional.of(ByteBuffer.wrap(HexFormat.of().withPrefix("\\x").parseHex(text)));
      case DATE -> PlainTimes.local(text).map(day -> (int) day.toLocalDate().toEpochDay());
      case TIME -> Optional.of(LocalTime.parse(text).toNanoOfDay() / 1000);
      case TIMESTAMP -> PlainTimes.local(text).map(local -> micros(local.atOffset(ZoneOffset.UTC)));
      case TIMESTAMPTZ -> PlainTimes.zoned(text, zone).map(StoredValues::micros);
      default -> Optional.empty();
    };
  }

  private static String javaFloat(String text) {
    return text.replace("inf", "Infinity").replace("nan", "NaN");
  }

  private static long micros(OffsetDateTime time) {
    return time.toEpochSecond() * 1_000_000 + time.get(ChronoField.MICRO_OF_SECOND);
  }
}
