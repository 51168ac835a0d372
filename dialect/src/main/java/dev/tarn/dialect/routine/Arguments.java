package dev.tarn.dialect.routine;

import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The arguments of one call of a {@link Routine}, each as text. An array is JSON. */
public final class Arguments {
  private final @Nullable String[] values;

  Arguments(@Nullable String[] values) {
    this.values = values;
  }

  int count() {
    return values.length;
  }

  boolean anyNull() {
    for (String value : values) {
      if (value == null) {
        return true;
      }
    }
    return false;
  }

  @Nullable String nullable(int index) {
    return index < values.length ? values[index] : null;
  }

  String text(int index) {
    return requireNonNull(values[index]);
  }

  String text(int index, String absent) {
    return index < values.length ? text(index) : absent;
  }

  int integer(int index) {
    return Integer.parseInt(text(index));
  }

  int integer(int index, int absent) {
    return index < values.length ? integer(index) : absent;
  }

  boolean bool(int index, boolean absent) {
    return index < values.length ? Boolean.parseBoolean(text(index)) : absent;
  }

  BigDecimal decimal(int index) {
    return new BigDecimal(text(index));
  }

  byte[] bytes(int index) {
    return HexFormat.of().parseHex(text(index));
  }

  List<@Nullable String> array(int index) {
    List<@Nullable String> elements = new ArrayList<>();
    JsonText.elements(text(index)).forEach(element -> elements.add(JsonText.unquote(element)));
    return elements;
  }

  /** The arguments from {@code index} on. */
  List<@Nullable String> from(int index) {
    return Arrays.<@Nullable String>asList(values).subList(index, values.length);
  }
}
