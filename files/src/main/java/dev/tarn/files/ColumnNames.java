package dev.tarn.files;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.text.Normalizer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

/** Turns the headers that people write into names that SQL takes without quotes. */
public final class ColumnNames {
  private static final int MAX_BYTES = 63;
  private static final int SUFFIX_BYTES = 5;
  private static final Pattern SEPARATORS = Pattern.compile("[^\\p{L}\\p{M}\\p{N}_]+");

  private ColumnNames() {}

  /** Distinct names for a file's headers, in order. */
  public static List<String> of(List<String> headers) {
    Set<String> names = new LinkedHashSet<>();
    for (String header : headers) {
      String plain = plain(header);
      String name = plain.isEmpty() ? "column" + (names.size() + 1) : cut(plain, MAX_BYTES);
      String stem = cut(name, MAX_BYTES - SUFFIX_BYTES);
      for (int copy = 2; !names.add(name); copy++) {
        name = stem + "_" + copy;
      }
    }
    return List.copyOf(names);
  }

  /** What is left of a name without its case, spaces and punctuation. */
  public static String essence(String name) {
    return plain(name).replace("_", "");
  }

  private static String plain(String header) {
    String lower = Normalizer.normalize(header, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
    String name = SEPARATORS.matcher(lower).replaceAll(" ").strip().replace(' ', '_');
    return !name.isEmpty() && Character.isDigit(name.charAt(0)) ? "_" + name : name;
  }

  private static String cut(String name, int bytes) {
    CharBuffer characters = CharBuffer.wrap(name);
    UTF_8.newEncoder().encode(characters, ByteBuffer.allocate(bytes), true);
    return name.substring(0, characters.position());
  }
}
