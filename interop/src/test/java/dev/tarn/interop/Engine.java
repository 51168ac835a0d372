package dev.tarn.interop;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.errorprone.annotations.FormatMethod;
import java.util.List;
import java.util.Locale;

/** A program that has logged in to the lake as one user, on one branch. */
interface Engine {
  /** What an engine said when a statement failed. */
  final class Failure extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Failure(String message) {
      super(message);
    }
  }

  /** Each row of the result, as its values with bars between. */
  @CanIgnoreReturnValue
  List<String> run(String code);

  @CanIgnoreReturnValue
  @FormatMethod
  default List<String> run(String format, Object... arguments) {
    return run(String.format(Locale.ROOT, format, arguments));
  }

  /** A row of values as text that is the same whichever engine read them. */
  static String row(JsonNode values) {
    return values.valueStream().map(Engine::text).collect(joining("|"));
  }

  static String text(JsonNode value) {
    if (value.isArray()) {
      return value.valueStream().map(Engine::text).collect(joining(",", "[", "]"));
    }
    return value.isObject()
        ? value
            .propertyStream()
            .map(field -> field.getKey() + ":" + text(field.getValue()))
            .sorted()
            .collect(joining(",", "{", "}"))
        : value.asText();
  }
}
