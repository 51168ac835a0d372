package dev.tarn.dialect.routine;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * JSON as text. A part is cut from its document unchanged, so {@code json} keeps its spelling and a
 * part of a normalized {@code jsonb} is normalized too.
 */
final class JsonText {
  static final int MAX_DEPTH = 500;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(MAX_DEPTH)
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxNumberLength(20_000)
                  .build())
          .build();

  /** A member of an object, or with an empty key an element of an array. */
  record Member(String key, String value) {}

  /** Reads one value from a parser that stands on its first token. */
  @FunctionalInterface
  interface Reading<T> {
    T from(JsonParser parser) throws IOException;
  }

  private JsonText() {}

  static <T> T read(String json, Reading<T> reading) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      if (parser.nextToken() == null) {
        throw invalid(json);
      }
      T value = reading.from(parser);
      if (parser.nextToken() != null) {
        throw invalid(json);
      }
      return value;
    } catch (StreamConstraintsException tooLarge) {
      throw new TarnException(
              ErrorCode.TOO_COMPLEX,
              "JSON may nest %d levels deep and have numbers of 20000 digits",
              MAX_DEPTH)
          .causedBy(tooLarge);
    } catch (IOException | NumberFormatException malformed) {
      throw invalid(json).causedBy(malformed);
    }
  }

  private static TarnException invalid(String json) {
    return InputRoutines.invalid(
        "json", json.length() > 200 ? json.substring(0, 200) + "..." : json);
  }

  static String validate(String json) {
    read(json, JsonParser::skipChildren);
    return json;
  }

  static boolean isValid(String json) {
    try {
      validate(json);
      return true;
    } catch (TarnException invalid) {
      return false;
    }
  }

  /** The name that {@code json_typeof} gives. */
  static String type(String json) {
    return switch (json.trim().charAt(0)) {
      case '{' -> "object";
      case '[' -> "array";
      case '"' -> "string";
      case 't', 'f' -> "boolean";
      case 'n' -> "null";
      default -> "number";
    };
  }

  static List<String> elements(String array) {
    return members(array, key -> true).stream().map(Member::value).toList();
  }

  /** The members of an object, or the elements of an array, whose keys are wanted. */
  static List<Member> members(String container, Predicate<String> wanted) {
    return read(
        container,
        parser -> {
          List<Member> members = new ArrayList<>();
          String key = "";
          for (JsonToken token = parser.nextToken();
              !token.isStructEnd();
              token = parser.nextToken()) {
            if (token == JsonToken.FIELD_NAME) {
              key = parser.currentName();
            } else if (wanted.test(key)) {
              int start = (int) parser.currentTokenLocation().getCharOffset();
              parser.skipChildren().finishToken();
              members.add(
                  new Member(
                      key,
                      container.substring(start, (int) parser.currentLocation().getCharOffset())));
            } else {
              parser.skipChildren();
            }
          }
          return members;
        });
  }

  /** A value as {@code ->>} gives it: a string's content, NULL for null, and else its JSON. */
  static @Nullable String unquote(@Nullable String json) {
    if (json == null) {
      return null;
    }
    return switch (type(json)) {
      case "null" -> null;
      case "string" ->
          json.indexOf('\\') < 0
              ? json.substring(json.indexOf('"') + 1, json.lastIndexOf('"'))
              : read(json, JsonParser::getText);
      default -> json.trim();
    };
  }

  static String quote(String text) {
    StringBuilder json = new StringBuilder(text.length() + 2).append('"');
    for (int i = 0; i < text.length(); i++) {
      char c = text.charAt(i);
      int known = "\"\\\b\f\n\r\t".indexOf(c);
      if (known >= 0) {
        json.append('\\').append("\"\\bfnrt".charAt(known));
      } else if (c < ' ') {
        json.append("\\u").append(HexFormat.of().toHexDigits(c));
      } else {
        json.append(c);
      }
    }
    return json.append('"').toString();
  }

  /** The form in which a routine gives an array. */
  static String arrayOf(List<? extends @Nullable String> texts) {
    StringJoiner json = new StringJoiner(",", "[", "]");
    for (String text : texts) {
      json.add(text == null ? "null" : quote(text));
    }
    return json.toString();
  }
}
