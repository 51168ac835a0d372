package dev.tarn.files.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.files.LoadOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.nio.charset.Charset;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Optional;

/** Finds out how a text file is encoded, and decodes it without hiding what is wrong in it. */
final class Encodings {
  static final int SAMPLE_BYTES = 1 << 20;

  private static final Charset WINDOWS_1252 = Charset.forName("windows-1252");
  // Half a surrogate pair, which no valid text holds, stands for bytes that mean nothing.
  private static final String UNDECODED = String.valueOf(Character.MAX_LOW_SURROGATE);
  private static final int BYTE_ORDER_MARK = 0xFEFF;
  private static final int FOREIGN_RUN = 4;

  private Encodings() {}

  /** Judges by the first {@code limit} bytes. */
  static Charset detect(InputFile file, long limit, ReadContext context) throws IOException {
    Optional<Charset> marked = marked(file);
    if (marked.isPresent()) {
      return marked.get();
    }
    Census census = new Census();
    try (InputStream in = file.open("Reading", context)) {
      byte[] buffer = new byte[1 << 16];
      long position = 0;
      for (int length; position < limit && (length = in.read(buffer)) >= 0; position += length) {
        for (int i = 0; i < length; i++) {
          census.add(buffer[i]);
        }
      }
      if (position == file.size()) {
        census.add((byte) '\n');
      }
    }
    // A few stray bytes in what is otherwise UTF-8 are bad rows, not another encoding.
    if (census.invalid <= census.valid) {
      return UTF_8;
    }
    if (census.inLongRuns * 2 > census.high) {
      throw file.refused("is neither UTF-8 nor UTF-16, and does not look like Windows-1252")
          .withHint("Name its encoding, as in %s.", LoadOptions.spelled("encoding", "win1251"));
    }
    return WINDOWS_1252;
  }

  private static Optional<Charset> marked(InputFile file) throws IOException {
    String start = file.signature();
    if (start.startsWith("efbbbf")) {
      return Optional.of(UTF_8);
    } else if (start.startsWith("fffe0000")) {
      return Optional.of(Charset.forName("UTF-32LE"));
    } else if (start.startsWith("0000feff")) {
      return Optional.of(Charset.forName("UTF-32BE"));
    } else if (start.startsWith("fffe") || start.matches("((?!00)..00){2}.*")) {
      return Optional.of(StandardCharsets.UTF_16LE);
    } else if (start.startsWith("feff") || start.matches("(00(?!00)..){2}.*")) {
      return Optional.of(StandardCharsets.UTF_16BE);
    }
    return Optional.empty();
  }

  /** Counts UTF-8's sequences, and the runs of high bytes that non-Latin alphabets make. */
  private static final class Census {
    long valid;
    long invalid;
    long high;
    long inLongRuns;
    private int expected;
    private int run;

    void add(byte value) {
      if (value >= 0 && run == 0) {
        return;
      }
      boolean continuation = (value & 0xC0) == 0x80;
      if (expected > 0 && continuation) {
        valid += --expected == 0 ? 1 : 0;
      } else {
        invalid += expected > 0 || continuation ? 1 : 0;
        int leadingOnes = Integer.numberOfLeadingZeros(~value << 24);
        expected = value >= 0 || continuation ? 0 : leadingOnes - 1;
      }
      if (value < 0) {
        high++;
        run++;
      } else {
        inLongRuns += run >= FOREIGN_RUN ? run : 0;
        run = 0;
      }
    }
  }

  /** Decodes, dropping a byte order mark. Bad bytes make the text {@link #isBroken}. */
  static BufferedReader reader(InputStream in, Charset charset) throws IOException {
    BufferedReader reader = new BufferedReader(decoding(in, charset), 1 << 16);
    reader.mark(1);
    if (reader.read() != BYTE_ORDER_MARK) {
      reader.reset();
    }
    return reader;
  }

  static Reader decoding(InputStream in, Charset charset) {
    return new InputStreamReader(
        in,
        charset
            .newDecoder()
            .onMalformedInput(CodingErrorAction.REPLACE)
            .onUnmappableCharacter(CodingErrorAction.REPLACE)
            .replaceWith(UNDECODED));
  }

  /** Decodes UTF-8. Bad bytes make the text {@link #isBroken}. */
  static String decode(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : text + UNDECODED;
  }

  static boolean isBroken(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE);
      }
    }
    return false;
  }

  /** The text with a question mark for each broken character. */
  static String mended(String text) {
    return new String(text.getBytes(UTF_8), UTF_8);
  }
}
