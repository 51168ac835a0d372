package dev.tarn.table.moving;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.net.URLDecoder;
import java.time.LocalDate;
import java.time.format.DateTimeParseException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The values that folders such as {@code day=2026-01-01} give to the files in them. */
final class HivePartitions {
  private static final String NULL = "__HIVE_DEFAULT_PARTITION__";
  private static final Pattern ESCAPES = Pattern.compile("(?:%\\p{XDigit}{2})+");

  private HivePartitions() {}

  /** For a file's path below the table's folder. A value is absent for NULL. */
  static Map<String, Optional<String>> of(String path) {
    Map<String, Optional<String>> values = new LinkedHashMap<>();
    List<String> parts = List.of(path.split("/", -1));
    for (String part : parts.subList(0, parts.size() - 1)) {
      int equals = part.indexOf('=');
      if (equals > 0) {
        values.put(
            unescaped(part.substring(0, equals)),
            Optional.of(part.substring(equals + 1))
                .filter(value -> !value.equals(NULL))
                .map(HivePartitions::unescaped));
      }
    }
    return values;
  }

  /** Unlike in a URL, a plus stands for itself, and so does a percent sign without digits. */
  private static String unescaped(String text) {
    return ESCAPES
        .matcher(text)
        .replaceAll(run -> Matcher.quoteReplacement(URLDecoder.decode(run.group(), UTF_8)));
  }

  /**
   * A number or a date only if every value would be written back the same, so that 007 stays text.
   */
  static Type typeOf(Set<String> values) {
    return Stream.<Type>of(Types.LongType.get(), Types.DateType.get())
        .filter(
            type -> !values.isEmpty() && values.stream().allMatch(value -> isWritten(type, value)))
        .findFirst()
        .orElse(Types.StringType.get());
  }

  private static boolean isWritten(Type type, String value) {
    try {
      return value.equals(
          type instanceof Types.DateType
              ? LocalDate.parse(value).toString()
              : Long.toString(Long.parseLong(value)));
    } catch (NumberFormatException | DateTimeParseException other) {
      return false;
    }
  }

  static Object valueOf(String column, Type type, String text) {
    try {
      return Conversions.fromPartitionString(type, text);
    } catch (UnsupportedOperationException
        | IllegalArgumentException
        | DateTimeParseException unfit) {
      throw new TarnException(
          ErrorCode.DATATYPE_MISMATCH,
          "the folder %s=%s gives no value of the column's type, %s",
          column,
          text,
          type);
    }
  }
}
