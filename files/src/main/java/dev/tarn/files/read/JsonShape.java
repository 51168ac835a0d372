package dev.tarn.files.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.tarn.common.Column;
import dev.tarn.common.SqlType;
import dev.tarn.common.SqlType.Simple;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the JSON values at one place have in common. Where no struct or array holds them all, jsonb
 * does.
 */
final class JsonShape {
  /** An object with more keys than this is a map in all but name. */
  private static final int MAX_MEMBERS = 500;

  private static final int MAX_DEPTH = 8;

  /** The most digits with which a program prints a double. */
  private static final int DOUBLE_DIGITS = 17;

  private enum Kind {
    OBJECT,
    ARRAY,
    STRING,
    NUMBER,
    BOOLEAN,
    IRREGULAR
  }

  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private final Map<String, JsonShape> members = new LinkedHashMap<>();
  private @Nullable JsonShape element;
  private boolean fitsBigint = true;
  private boolean fitsNumeric = true;
  private boolean fitsDouble = true;

  /** Takes in one value, token by token. */
  static final class Walk {
    private final Deque<JsonShape> enclosing = new ArrayDeque<>();
    private JsonShape next;

    private Walk(JsonShape root) {
      next = root;
    }

    void see(JsonParser parser) throws IOException {
      JsonToken token = parser.currentToken();
      if (token == JsonToken.FIELD_NAME) {
        next = enclosing.element().member(parser.getText());
      } else if (token.isStructEnd()) {
        enclosing.pop();
        // In an object, a name comes first and picks another.
        next = enclosing.isEmpty() ? next : enclosing.element().element();
      } else if (token.isStructStart()) {
        next.kinds.add(
            enclosing.size() >= MAX_DEPTH
                ? Kind.IRREGULAR
                : token == JsonToken.START_OBJECT ? Kind.OBJECT : Kind.ARRAY);
        enclosing.push(next);
        next = next.element();
      } else if (token.isNumeric()) {
        next.addNumber(parser);
      } else if (token != JsonToken.VALUE_NULL) {
        next.kinds.add(token.isBoolean() ? Kind.BOOLEAN : Kind.STRING);
      }
    }
  }

  Walk walk() {
    return new Walk(this);
  }

  private JsonShape member(String name) {
    if (name.isEmpty() || (members.size() == MAX_MEMBERS && !members.containsKey(name))) {
      kinds.add(Kind.IRREGULAR);
    }
    return kinds.contains(Kind.IRREGULAR)
        ? new JsonShape()
        : members.computeIfAbsent(name, unused -> new JsonShape());
  }

  private JsonShape element() {
    if (element == null) {
      element = new JsonShape();
    }
    return element;
  }

  private void addNumber(JsonParser parser) throws IOException {
    kinds.add(Kind.NUMBER);
    boolean whole = parser.currentToken() == JsonToken.VALUE_NUMBER_INT;
    fitsBigint &= whole && parser.getNumberType() != JsonParser.NumberType.BIG_INTEGER;
    String digits = parser.getText();
    if (digits.chars().anyMatch(Character::isLetter)) {
      fitsNumeric = false;
    } else {
      BigDecimal number = new BigDecimal(digits);
      SqlType.Decimal room = SqlType.Decimal.DEFAULT;
      fitsNumeric &=
          number.scale() <= room.scale()
              && number.precision() - number.scale() <= room.precision() - room.scale();
      fitsDouble &=
          whole ? number.precision() < DOUBLE_DIGITS - 1 : number.precision() <= DOUBLE_DIGITS;
    }
  }

  /** {@code UNKNOWN} if there were only nulls. A struct leaves out such members. */
  SqlType type() {
    if (kinds.size() != 1) {
      return kinds.isEmpty() ? Simple.UNKNOWN : Simple.JSONB;
    }
    return switch (kinds.iterator().next()) {
      case OBJECT -> struct();
      case ARRAY -> array();
      case NUMBER -> number();
      case STRING -> Simple.TEXT;
      case BOOLEAN -> Simple.BOOLEAN;
      case IRREGULAR -> Simple.JSONB;
    };
  }

  private SqlType struct() {
    List<Column> fields =
        members.entrySet().stream()
            .map(member -> new Column(member.getKey(), member.getValue().type()))
            .filter(field -> field.type() != Simple.UNKNOWN)
            .toList();
    long apart =
        fields.stream().map(field -> field.name().toLowerCase(Locale.ROOT)).distinct().count();
    return fields.isEmpty() || apart < fields.size() ? Simple.JSONB : new SqlType.Struct(fields);
  }

  private SqlType array() {
    SqlType of = element().type();
    return of == Simple.UNKNOWN ? Simple.JSONB : new SqlType.ArrayOf(of);
  }

  private SqlType number() {
    if (fitsBigint) {
      return Simple.BIGINT;
    } else if (fitsNumeric) {
      return SqlType.Decimal.DEFAULT;
    }
    return fitsDouble ? Simple.DOUBLE : Simple.TEXT;
  }
}
