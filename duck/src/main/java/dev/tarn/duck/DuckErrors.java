package dev.tarn.duck;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;

/** DuckDB's failures as Tarn's, and a way for generated SQL to raise Tarn's own. */
public final class DuckErrors {
  private static final String MARK = "tarn-error:";
  private static final ObjectMapper JSON = new ObjectMapper();

  private DuckErrors() {}

  /** SQL that fails with {@code code} when evaluated. {@code messageSql} is a text expression. */
  public static String raise(ErrorCode code, String messageSql) {
    return "error(concat(" + Quoting.literal(marked(code, "")) + ", " + messageSql + "))";
  }

  /** The message with which {@code error()} or a Java function fails as {@code code}. */
  public static String marked(ErrorCode code, String message) {
    return MARK + code.name() + ":" + message;
  }

  public static TarnException translate(Exception failure) {
    String text = String.valueOf(failure.getMessage());
    String kind = "";
    String subtype = "";
    int brace = text.indexOf("{\"");
    if (brace >= 0) {
      try {
        JsonNode report = JSON.readTree(text.substring(brace));
        kind = report.path("exception_type").asText();
        subtype = report.path("error_subtype").asText();
        text = report.path("exception_message").asText(text);
      } catch (JsonProcessingException notAReport) {
        // The braces belonged to the message itself.
      }
    }
    return translate(kind, subtype, text).causedBy(failure);
  }

  private static TarnException translate(String kind, String subtype, String text) {
    int mark = text.indexOf(MARK);
    for (ErrorCode code : ErrorCode.values()) {
      String prefix = marked(code, "");
      if (mark >= 0 && text.startsWith(prefix, mark)) {
        return new TarnException(code, "%s", text.substring(mark + prefix.length()));
      }
    }
    return new TarnException(codeOf(kind, subtype, text), "%s", text.strip());
  }

  private static ErrorCode codeOf(String kind, String subtype, String text) {
    if (TarnException.meansFullDisk(text)) {
      return ErrorCode.DISK_FULL;
    }
    return switch (kind) {
      case "Parser", "Syntax" -> ErrorCode.SYNTAX_ERROR;
      case "Binder" ->
          subtype.equals("COLUMN_NOT_FOUND") ? ErrorCode.UNDEFINED_COLUMN : ErrorCode.INVALID_QUERY;
      case "Catalog" -> ErrorCode.UNDEFINED_OBJECT;
      case "Conversion" -> ErrorCode.INVALID_TEXT;
      case "Out of Range" -> ErrorCode.NUMERIC_OUT_OF_RANGE;
      case "Invalid Input" -> ErrorCode.DATA_EXCEPTION;
      case "Not implemented" -> ErrorCode.NOT_SUPPORTED;
      case "Out of Memory" -> ErrorCode.OUT_OF_MEMORY;
      case "Permission" -> ErrorCode.INSUFFICIENT_PRIVILEGE;
      case "IO" -> ErrorCode.IO_ERROR;
      default -> ErrorCode.INTERNAL;
    };
  }
}
