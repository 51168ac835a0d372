package dev.tarn.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The options of PostgreSQL's own COPY, with its defaults and its rules for combining them.
 *
 * @param forceQuote names of columns, or {@code *}; likewise the other two lists
 */
public record PostgresFormat(
    Form form,
    char delimiter,
    String nullText,
    Header header,
    char quote,
    char escape,
    Charset encoding,
    List<String> forceQuote,
    List<String> forceNotNull,
    List<String> forceNull) {

  /** The bytes with which the binary form starts. */
  public static final String SIGNATURE = "PGCOPY\n\377\r\n\0";

  /** The values of {@code FORMAT}. */
  public enum Form {
    TEXT,
    CSV,
    BINARY
  }

  /** The values of {@code HEADER}. */
  public enum Header {
    ABSENT,
    PRESENT,
    MATCH
  }

  /** Takes its options out of {@code values}. */
  public static PostgresFormat from(OptionValues values, Form usualForm, boolean reading) {
    Form form = values.choice("format", Form.class).orElse(usualForm);
    checkFit(values.names(), form, reading);
    boolean csv = form == Form.CSV;
    char quote = character(values, "quote").orElse('"');
    PostgresFormat format =
        new PostgresFormat(
            form,
            character(values, "delimiter").orElse(csv ? ',' : '\t'),
            values.text("null").orElse(csv ? "" : "\\N"),
            values.word("header").map(PostgresFormat::headerOf).orElse(Header.ABSENT),
            quote,
            character(values, "escape").orElse(quote),
            values.encoding().orElse(UTF_8),
            values.list("force_quote"),
            values.list("force_not_null"),
            values.list("force_null"));
    format.check(reading);
    return format;
  }

  /** Whether PostgreSQL knows this value of {@code FORMAT}. */
  public static boolean isForm(String word) {
    return Arrays.stream(Form.values()).anyMatch(form -> form.name().equalsIgnoreCase(word));
  }

  private static void checkFit(Set<String> names, Form form, boolean reading) {
    for (String name : names) {
      boolean forced = name.startsWith("force_");
      if (form == Form.BINARY && (name.equals("delimiter") || name.equals("null"))) {
        throw refusal(ErrorCode.SYNTAX_ERROR, "cannot specify " + name + " in BINARY mode");
      } else if (form != Form.CSV && (forced || name.equals("quote") || name.equals("escape"))) {
        throw refusal(ErrorCode.NOT_SUPPORTED, "COPY " + name + " is available only in CSV mode");
      } else if (forced && name.equals("force_quote") == reading) {
        String use = reading ? "COPY TO" : "COPY FROM";
        throw refusal(ErrorCode.NOT_SUPPORTED, "COPY " + name + " is available only using " + use);
      }
    }
  }

  private void check(boolean reading) {
    ErrorCode invalid = ErrorCode.INVALID_PARAMETER_VALUE;
    ErrorCode unsupported = ErrorCode.NOT_SUPPORTED;
    if ((delimiter + nullText).chars().anyMatch(c -> c == '\n' || c == '\r')) {
      throw refusal(invalid, "COPY delimiter and null cannot hold a newline or carriage return");
    } else if (form == Form.TEXT && String.valueOf(delimiter).matches("[\\\\.a-z0-9]")) {
      throw refusal(invalid, "COPY delimiter cannot be \"" + delimiter + "\"");
    } else if (form == Form.CSV && delimiter == quote) {
      throw refusal(invalid, "COPY delimiter and quote must be different");
    } else if (nullText.indexOf(delimiter) >= 0) {
      throw refusal(unsupported, "COPY delimiter must not appear in the NULL specification");
    } else if (form == Form.CSV && nullText.indexOf(quote) >= 0) {
      throw refusal(unsupported, "CSV quote character must not appear in the NULL specification");
    } else if (form == Form.BINARY && header != Header.ABSENT) {
      throw refusal(unsupported, "cannot specify HEADER in BINARY mode");
    } else if (header == Header.MATCH && !reading) {
      throw refusal(unsupported, "cannot use \"match\" with HEADER in COPY TO");
    }
  }

  private static Header headerOf(String word) {
    if (word.equals("match")) {
      return Header.MATCH;
    }
    return OptionValues.truthOf("header", word) ? Header.PRESENT : Header.ABSENT;
  }

  private static Optional<Character> character(OptionValues values, String name) {
    Optional<String> text = values.text(name);
    if (text.isPresent() && text.get().getBytes(UTF_8).length != 1) {
      throw refusal(
          ErrorCode.NOT_SUPPORTED, "COPY " + name + " must be a single one-byte character");
    }
    return text.map(one -> one.charAt(0));
  }

  private static TarnException refusal(ErrorCode code, String message) {
    return new TarnException(code, "%s", message);
  }

  /** For each column, whether one of the three lists names it. */
  public static List<Boolean> marks(List<String> forced, List<Column> columns) {
    List<String> names = columns.stream().map(Column::name).toList();
    for (String name : forced) {
      if (!name.equals("*") && !names.contains(name)) {
        throw refusal(
            ErrorCode.INVALID_COLUMN_REFERENCE,
            "column \"" + name + "\" is not referenced by COPY");
      }
    }
    return names.stream().map(name -> forced.contains(name) || forced.contains("*")).toList();
  }
}
