package dev.tarn.dialect.routine;

import static java.util.stream.Collectors.joining;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.routine.Jsonb.Elements;
import dev.tarn.dialect.routine.Jsonb.Members;
import java.math.BigDecimal;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What PostgreSQL can do with {@code jsonb} and not with {@code json}. */
final class JsonbOperations {
  /** What to do at the end of a path. */
  enum Edit {
    REPLACE,
    SET,
    INSERT_BEFORE,
    INSERT_AFTER,
    DELETE
  }

  private JsonbOperations() {}

  static boolean contains(Jsonb whole, Jsonb part) {
    // Only at the top does an array contain a bare scalar.
    return includes(
        whole, whole instanceof Elements && isScalar(part) ? new Elements(List.of(part)) : part);
  }

  private static boolean includes(Jsonb whole, Jsonb part) {
    if (whole instanceof Members object && part instanceof Members wanted) {
      return wanted.values().entrySet().stream()
          .allMatch(
              member -> {
                Jsonb found = object.values().get(member.getKey());
                return found != null && includes(found, member.getValue());
              });
    } else if (whole instanceof Elements array && part instanceof Elements wanted) {
      return wanted.values().stream()
          .allMatch(element -> array.values().stream().anyMatch(found -> includes(found, element)));
    } else if (whole instanceof Jsonb.Numeric left && part instanceof Jsonb.Numeric right) {
      return left.value().compareTo(right.value()) == 0;
    }
    return whole.equals(part);
  }

  static boolean hasKey(Jsonb value, String key) {
    return value instanceof Members object
        ? object.values().containsKey(key)
        : elementsOf(value).contains(new Jsonb.Text(key));
  }

  static Jsonb concat(Jsonb left, Jsonb right) {
    if (left instanceof Members first && right instanceof Members second) {
      first.values().putAll(second.values());
      return first;
    }
    return new Elements(
        Stream.concat(elementsOf(left).stream(), elementsOf(right).stream()).toList());
  }

  static Jsonb deleteKeys(Jsonb value, List<@Nullable String> keys) {
    if (value instanceof Members object) {
      object.values().keySet().removeIf(keys::contains);
    } else if (value instanceof Elements array) {
      array
          .values()
          .removeIf(element -> element instanceof Jsonb.Text text && keys.contains(text.text()));
    } else {
      throw refused("cannot delete from scalar");
    }
    return value;
  }

  static Jsonb deleteIndex(Jsonb value, int index) {
    if (!(value instanceof Elements array)) {
      throw refused(
          isScalar(value)
              ? "cannot delete from scalar"
              : "cannot delete from object using integer index");
    }
    editElement(array.values(), index, Edit.DELETE, value);
    return value;
  }

  static Jsonb edit(Jsonb root, List<@Nullable String> path, Edit edit, Jsonb value) {
    if (isScalar(root)) {
      throw refused(
          edit == Edit.DELETE ? "cannot delete path in scalar" : "cannot set path in scalar");
    }
    Jsonb parent = root;
    for (int i = 0; i < path.size() && parent != null; i++) {
      String step = path.get(i);
      boolean last = i == path.size() - 1;
      if (step == null) {
        throw new TarnException(
            ErrorCode.NULL_NOT_ALLOWED, "path element at position %d is null", i + 1);
      } else if (parent instanceof Members object) {
        parent = object.values().get(step);
        if (last) {
          editMember(object.values(), step, edit, value);
        }
      } else if (parent instanceof Elements array) {
        int position = i + 1;
        int index =
            index(step)
                .orElseThrow(
                    () ->
                        new TarnException(
                            ErrorCode.INVALID_TEXT,
                            "path element at position %d is not an integer: \"%s\"",
                            position,
                            step));
        parent = element(array.values(), index);
        if (last) {
          editElement(array.values(), index, edit, value);
        }
      }
    }
    return root;
  }

  private static void editMember(Map<String, Jsonb> members, String key, Edit edit, Jsonb value) {
    switch (edit) {
      case DELETE -> members.remove(key);
      case REPLACE -> members.replace(key, value);
      case SET -> members.put(key, value);
      case INSERT_BEFORE, INSERT_AFTER -> {
        if (members.putIfAbsent(key, value) != null) {
          throw refused("cannot replace existing key")
              .withHint("Use jsonb_set to replace a key's value.");
        }
      }
    }
  }

  private static void editElement(List<Jsonb> elements, int signedIndex, Edit edit, Jsonb value) {
    int index = signedIndex < 0 ? elements.size() + signedIndex : signedIndex;
    if (index < 0 || index >= elements.size()) {
      if (edit != Edit.DELETE && edit != Edit.REPLACE) {
        elements.add(index < 0 ? 0 : elements.size(), value);
      }
      return;
    }
    switch (edit) {
      case DELETE -> elements.remove(index);
      case REPLACE, SET -> elements.set(index, value);
      case INSERT_BEFORE -> elements.add(index, value);
      case INSERT_AFTER -> elements.add(index + 1, value);
    }
  }

  static OptionalInt index(String step) {
    return step.matches("[+-]?[0-9]{1,9}")
        ? OptionalInt.of(Integer.parseInt(step))
        : OptionalInt.empty();
  }

  /** Counts from the end if {@code index} is negative. */
  static <T> @Nullable T element(List<T> elements, int index) {
    int from = index < 0 ? elements.size() + index : index;
    return from >= 0 && from < elements.size() ? elements.get(from) : null;
  }

  static String pretty(Jsonb value, String indent) {
    String inner = indent + "    ";
    if (value instanceof Members object) {
      return object.values().entrySet().stream()
          .map(
              member ->
                  "\n"
                      + inner
                      + JsonText.quote(member.getKey())
                      + ": "
                      + pretty(member.getValue(), inner))
          .collect(joining(",", "{", "\n" + indent + "}"));
    } else if (value instanceof Elements array) {
      return array.values().stream()
          .map(element -> "\n" + inner + pretty(element, inner))
          .collect(joining(",", "[", "\n" + indent + "]"));
    }
    return value.toString();
  }

  /** Text that is equal and sorts bytewise as the values are and do. */
  static String sortKey(Jsonb value) {
    // PostgreSQL puts an empty array, alone, before every other value.
    return value instanceof Elements array && array.values().isEmpty() ? "0" : nestedKey(value);
  }

  private static String nestedKey(Jsonb value) {
    if (value instanceof Members object) {
      return object.values().entrySet().stream()
          .map(member -> textKey(member.getKey()) + nestedKey(member.getValue()))
          .collect(joining("", "6" + HexFormat.of().toHexDigits(object.values().size()), ""));
    } else if (value instanceof Elements array) {
      return array.values().stream()
          .map(JsonbOperations::nestedKey)
          .collect(joining("", "5" + HexFormat.of().toHexDigits(array.values().size()), ""));
    } else if (value instanceof Jsonb.Numeric number) {
      return "3" + numberKey(number.value().stripTrailingZeros());
    } else if (value instanceof Jsonb.Text text) {
      return "2" + textKey(text.text());
    }
    return value.equals(Jsonb.Word.NULL) ? "1" : "4" + value;
  }

  private static String textKey(String text) {
    return text.replace("\1", "\1\2") + "\1\1";
  }

  private static String numberKey(BigDecimal number) {
    if (number.signum() == 0) {
      return "1";
    }
    String magnitude =
        (500_000 + number.precision() - number.scale()) + number.unscaledValue().abs().toString();
    if (number.signum() > 0) {
      return "2" + magnitude + "!";
    }
    StringBuilder complement = new StringBuilder("0");
    magnitude.chars().forEach(digit -> complement.append('9' - digit));
    return complement + "~";
  }

  private static List<Jsonb> elementsOf(Jsonb value) {
    return value instanceof Elements array ? array.values() : List.of(value);
  }

  private static boolean isScalar(Jsonb value) {
    return !(value instanceof Members) && !(value instanceof Elements);
  }

  static TarnException refused(String reason) {
    return new TarnException(ErrorCode.INVALID_PARAMETER_VALUE, "%s", reason);
  }
}
