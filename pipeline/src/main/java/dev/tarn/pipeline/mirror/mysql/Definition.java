package dev.tarn.pipeline.mirror.mysql;

import dev.tarn.pipeline.mirror.source.Fill;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A column as an ALTER TABLE defines it. Parsing throws at any attribute that is not known to leave
 * the rows alone.
 *
 * @param fill what the rows that are there get, if the column is new
 */
record Definition(String name, Declared type, Fill fill) {
  private static final Pattern NUMBER = Pattern.compile("[+-]?\\d+(\\.\\d+)?");

  static Definition parse(Words words, Words.Mode mode) {
    String name = words.name();
    Declared type =
        mode.mariaDb() && words.accept("json") ? Declared.parse("longtext") : Declared.parse(words);
    if (type.family() == Declared.Family.UNKNOWN) {
      throw new Words.Unexpected();
    }
    boolean notNull = false;
    Optional<Fill> given = Optional.empty();
    while (!words.atEnd()) {
      if (words.accept("not", "null")) {
        notNull = true;
      } else if (words.accept("default")) {
        given = Optional.of(parseDefault(words, type));
      } else if (words.accept("auto_increment")) {
        type = type.withAutoIncrement(true);
      } else if (words.accept("character", "set")
          || words.accept("charset")
          || words.accept("collate")) {
        if (words.next().text().equalsIgnoreCase("binary")) {
          throw new Words.Unexpected();
        }
      } else if (words.accept("comment")
          || words.accept("after")
          || words.seesAny(List.of("null", "first", "visible", "invisible"))) {
        words.next();
      } else {
        throw new Words.Unexpected();
      }
    }
    return new Definition(
        name, type, type.autoIncrement() ? Fill.UNKNOWN : given.orElse(implicit(type, notNull)));
  }

  private static Fill implicit(Declared type, boolean notNull) {
    return switch (type.family()) {
      // Its default depends on a setting that the statement does not show.
      case TIMESTAMP -> Fill.UNKNOWN;
      case INTEGER, DECIMAL -> notNull ? number("0", type) : Fill.NULL;
      case TEXT -> notNull ? Fill.of("") : Fill.NULL;
      default -> notNull ? Fill.UNKNOWN : Fill.NULL;
    };
  }

  private static Fill parseDefault(Words words, Declared type) {
    if (words.accept("null")) {
      return Fill.NULL;
    } else if (words.sees("true") || words.sees("false")) {
      return number(words.next().is("true") ? "1" : "0", type);
    } else if (words.peek().kind() == Words.Kind.STRING) {
      return string(words.next().text(), type);
    }
    String digits = (words.accept("-") ? "-" : "") + words.name();
    return number(words.accept(".") ? digits + "." + words.name() : digits, type);
  }

  private static Fill string(String text, Declared type) {
    return switch (type.family()) {
      // The server may cut spaces off the end, and ignore the default of a long text.
      case TEXT ->
          text.endsWith(" ") || type.name().endsWith("text") ? Fill.UNKNOWN : Fill.of(text);
      case ENUM ->
          type.members().contains(text) && !text.endsWith(" ") ? Fill.of(text) : Fill.UNKNOWN;
      default -> number(text, type);
    };
  }

  private static Fill number(String text, Declared type) {
    if (!NUMBER.matcher(text).matches()
        || (type.family() != Declared.Family.INTEGER && type.family() != Declared.Family.DECIMAL)) {
      return Fill.UNKNOWN;
    }
    BigDecimal value = new BigDecimal(text);
    return value.scale() > type.scale()
        ? Fill.UNKNOWN
        : Fill.of(value.setScale(type.scale()).toPlainString());
  }
}
