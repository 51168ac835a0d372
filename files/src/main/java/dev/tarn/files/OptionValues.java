package dev.tarn.files;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.nio.charset.Charset;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The options of one COPY as the user wrote them. Each is taken once, and none may be left. */
public final class OptionValues {
  private final Map<String, List<String>> values = new LinkedHashMap<>();

  /** Adds an option. One without a value, such as {@code header}, has an empty list. */
  public OptionValues with(String name, List<String> value) {
    if (values.putIfAbsent(name, List.copyOf(value)) != null) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "option \"%s\" is given twice", name);
    }
    return this;
  }

  public OptionValues withDefault(String name, String value) {
    values.putIfAbsent(name, List.of(value));
    return this;
  }

  public OptionValues copy() {
    OptionValues copy = new OptionValues();
    copy.values.putAll(values);
    return copy;
  }

  /** Those that have not been taken. */
  public Map<String, List<String>> remaining() {
    return Map.copyOf(values);
  }

  public Set<String> names() {
    return Set.copyOf(values.keySet());
  }

  public List<String> list(String name) {
    List<String> value = values.remove(name);
    return value == null ? List.of() : value;
  }

  public Optional<String> text(String name) {
    List<String> value = values.remove(name);
    if (value != null && value.size() != 1) {
      throw new TarnException(ErrorCode.SYNTAX_ERROR, "option \"%s\" takes one value", name);
    }
    return Optional.ofNullable(value).map(one -> one.get(0));
  }

  /** Takes an option whose bare name means {@code true}. */
  public Optional<String> word(String name) {
    values.replace(name, List.of(), List.of("true"));
    return text(name).map(word -> word.toLowerCase(Locale.ROOT));
  }

  public Optional<Boolean> flag(String name) {
    return word(name).map(word -> truthOf(name, word));
  }

  public static boolean truthOf(String name, String word) {
    return switch (word) {
      case "true", "on", "1" -> true;
      case "false", "off", "0" -> false;
      default ->
          throw new TarnException(
              ErrorCode.SYNTAX_ERROR, "option \"%s\" is true or false, not \"%s\"", name, word);
    };
  }

  public Optional<Integer> count(String name) {
    return text(name)
        .map(
            text -> {
              if (!text.matches("[0-9]{1,6}")) {
                throw invalid(name, text, "a number from 0 to 999999");
              }
              return Integer.parseInt(text);
            });
  }

  public <E extends Enum<E>> Optional<E> choice(String name, Class<E> kind) {
    List<E> choices = List.of(kind.getEnumConstants());
    String allowed = choices.stream().map(Enum::name).collect(joining(" or "));
    return text(name)
        .map(
            text ->
                choices.stream()
                    .filter(choice -> choice.name().equalsIgnoreCase(text))
                    .findFirst()
                    .orElseThrow(() -> invalid(name, text, allowed.toLowerCase(Locale.ROOT))));
  }

  /** Takes {@code encoding}, under PostgreSQL's name for it or Java's. */
  public Optional<Charset> encoding() {
    return text("encoding").map(OptionValues::charset);
  }

  private static Charset charset(String name) {
    String bare = name.toLowerCase(Locale.ROOT).replaceAll("[-_]", "");
    String known =
        switch (bare) {
          case "unicode", "sqlascii" -> "UTF-8";
          case "latin8" -> "ISO-8859-14";
          case "latin10" -> "ISO-8859-16";
          case "latin7" -> "ISO-8859-13";
          case "koi8r" -> "KOI8-R";
          case "koi8u" -> "KOI8-U";
          case "sjis" -> "windows-31j";
          case "uhc" -> "x-windows-949";
          default -> bare.matches("win[0-9]+") ? bare.replace("win", "cp") : name;
        };
    try {
      return Charset.forName(known);
    } catch (IllegalArgumentException unknown) {
      throw invalid("encoding", name, "an encoding such as utf8, win1252 or latin1")
          .causedBy(unknown);
    }
  }

  public static TarnException invalid(String name, String value, String allowed) {
    return new TarnException(
        ErrorCode.INVALID_PARAMETER_VALUE,
        "option \"%s\" takes %s, not \"%s\"",
        name,
        allowed,
        value);
  }

  /** Fails if an option was not taken. {@code use} is such as {@code COPY TO}. */
  public void finish(String use) {
    if (!values.isEmpty()) {
      String name = values.keySet().iterator().next();
      throw new TarnException(
          ErrorCode.SYNTAX_ERROR, "option \"%s\" not recognized for %s", name, use);
    }
  }
}
