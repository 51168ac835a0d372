package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Lexer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Reads a script a few statements at a time, so that its size does not matter and a pipe is
 * answered as it arrives. The data of {@code COPY … FROM STDIN} follows its statement, as in a
 * dump.
 */
final class ScriptReader {
  /** Only a line that may end a statement is worth lexing all the text before it for. */
  private static final Pattern MAY_END = Pattern.compile(";\\s*(--|/\\*|$)");

  private final InputStream input;
  private final String name;
  private final byte[] buffer = new byte[1 << 16];
  private int position;
  private int limit;
  private long linesRead;

  ScriptReader(InputStream input, String name) {
    this.input = input;
    this.name = name;
  }

  Optional<Passage> next() throws IOException {
    long firstLine = linesRead + 1;
    StringBuilder text = new StringBuilder();
    for (byte[] bytes = readLine(); bytes.length > 0; bytes = readLine()) {
      String line = decode(bytes);
      text.append(line);
      if (text.length() > Lexer.MAX_LENGTH
          || (MAY_END.matcher(line).find() && Lexer.isComplete(text.toString()))) {
        break;
      }
    }
    return text.isEmpty()
        ? Optional.empty()
        : Optional.of(new Passage(text.toString(), Optional.of(name), firstLine));
  }

  /** The lines that come next, up to one that holds only {@code \.} */
  InputStream copyData() {
    return new CopyLines(this::readLine);
  }

  private String decode(byte[] line) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(line)).toString();
    } catch (CharacterCodingException failure) {
      throw new TarnException(
              ErrorCode.INVALID_ENCODING, "line %d of %s is not UTF-8", linesRead, name)
          .withHint("Save the script as UTF-8.");
    }
  }

  /** A line with its line feed, or nothing at the end. */
  private byte[] readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    boolean ended = false;
    while (!ended && fill()) {
      int start = position;
      while (position < limit && !ended) {
        ended = buffer[position++] == '\n';
      }
      line.write(buffer, start, position - start);
      if (line.size() > Lexer.MAX_LENGTH) {
        throw new TarnException(
            ErrorCode.LIMIT_EXCEEDED,
            "line %d of %s is longer than the limit of %d bytes",
            linesRead + 1,
            name,
            Lexer.MAX_LENGTH);
      }
    }
    linesRead++;
    return line.toByteArray();
  }

  private boolean fill() throws IOException {
    if (position == limit) {
      position = 0;
      limit = input.read(buffer);
    }
    return position < limit;
  }
}
