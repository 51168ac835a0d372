package dev.tarn.pipeline.mirror.source;

import com.fasterxml.jackson.databind.util.StdConverter;
import dev.tarn.common.SqlType;
import java.util.Arrays;

/** The types of mirrored columns as they are stored: by their names in SQL. */
final class TypeNames {
  private TypeNames() {}

  static final class Writer extends StdConverter<SqlType, String> {
    @Override
    public String convert(SqlType type) {
      return type.sqlName();
    }
  }

  static final class Reader extends StdConverter<String, SqlType> {
    @Override
    public SqlType convert(String name) {
      if (name.endsWith("[]")) {
        return new SqlType.ArrayOf(convert(name.substring(0, name.length() - 2)));
      } else if (name.endsWith(")")) {
        int[] numbers =
            Arrays.stream(name.substring(name.indexOf('(') + 1, name.length() - 1).split(","))
                .mapToInt(Integer::parseInt)
                .toArray();
        return numbers.length == 2
            ? new SqlType.Decimal(numbers[0], numbers[1])
            : new SqlType.Varchar(numbers[0]);
      }
      return Arrays.stream(SqlType.Simple.values())
          .filter(type -> type.sqlName().equals(name))
          .findAny()
          .orElseThrow();
    }
  }
}
