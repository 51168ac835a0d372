package dev.tarn.duck;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * DuckDB's failures as Tarn's, and ways for generated SQL and Java functions to raise Tarn's own.
 */
public final class DuckErrors {
  private static final String MARK = "tarn-error:";

  /** Parts a carried failure's message, detail and hint, and ends them. */
  private static final String SEPARATOR = "\037";

  private static final Pattern INTERNAL_NAME = Pattern.compile("__tarn\\w*");

  private static final class Reports {
    static final ObjectMapper JSON = new ObjectMapper();
  }

  private DuckErrors() {}

  /** SQL that fails with {@code code} when evaluated. {@code messageSql} is a text expression. */
  public static String raise(ErrorCode code, String messageSql) {
    return "error(concat(" + Quoting.literal(marked(code, "")) + ", " + messageSql + "))";
  }

  /** The message with which {@code error()} or a Java function fails as {@code code}. */
  public static String marked(ErrorCode code, String message) {
    return MARK + code.name() + ":" + message;
  }

  /** What a Java function throws so that its query fails with {@code failure}. */
  public static RuntimeException carry(TarnException failure) {
    String parts =
        Stream.of(failure.getMessage(), failure.detail().orElse(""), failure.hint().orElse(""))
            .map(part -> part.replace(SEPARATOR, " ") + SEPARATOR)
            .collect(joining());
    return new IllegalArgumentException(marked(failure.code(), parts));
  }

  public static String withoutInternalNames(String text) {
    return INTERNAL_NAME.matcher(Fallible.asWritten(text)).replaceAll("");
  }

  public static TarnException translate(Exception failure) {
    Report report = Report.read(String.valueOf(failure.getMessage()));
    return carried(report.kind(), report.text())
        .orElseGet(() -> DuckMessages.translate(report.kind(), report.text()))
        .causedBy(failure);
  }

  /** Whether generated SQL or a Java function has raised it, for some value that it met. */
  public static boolean wasRaised(TarnException failure) {
    return Optional.ofNullable(failure.getCause())
        .map(cause -> Report.read(String.valueOf(cause.getMessage())))
        .flatMap(report -> carried(report.kind(), report.text()))
        .isPresent();
  }

  private record Report(String kind, String text) {
    /** The report that {@code message} holds as JSON, or else the message itself. */
    static Report read(String message) {
      int brace = message.indexOf("{\"");
      if (brace < 0) {
        return new Report("", message);
      }
      try {
        JsonNode json = Reports.JSON.readTree(message.substring(brace));
        return new Report(
            json.path("exception_type").asText(), json.path("exception_message").asText(message));
      } catch (JsonProcessingException bracesOfTheMessageItself) {
        return new Report("", message);
      }
    }
  }

  /** Other kinds of failure quote a user's values, which may look like the mark. */
  private static Optional<TarnException> carried(String kind, String text) {
    int mark =
        kind.isEmpty() || kind.equals("Invalid Input") || kind.equals("Binder")
            ? text.indexOf(MARK)
            : -1;
    return Arrays.stream(ErrorCode.values())
        .filter(code -> mark >= 0 && text.startsWith(marked(code, ""), mark))
        .findFirst()
        .map(
            code ->
                withParts(
                    code, text.substring(mark + marked(code, "").length()).split(SEPARATOR, -1)));
  }

  private static TarnException withParts(ErrorCode code, String[] parts) {
    if (parts.length < 4) {
      // The driver puts a Java function's stack trace after its message.
      return new TarnException(
          code, "%s", String.join(" ", parts).replaceFirst("(?s)\\R\\tat .*", ""));
    }
    TarnException failure = new TarnException(code, "%s", parts[0]);
    failure = parts[1].isEmpty() ? failure : failure.withDetail("%s", parts[1]);
    return parts[2].isEmpty() ? failure : failure.withHint("%s", parts[2]);
  }
}
