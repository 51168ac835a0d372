package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jline.terminal.Terminal;

/** The lines that a person types or pastes for a COPY. They bypass editing, so tabs stay tabs. */
final class TypedLines implements CopyLines.Source {
  private final Terminal terminal;
  private boolean prompted;

  TypedLines(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public byte[] readLine() throws IOException {
    if (!prompted) {
      prompted = true;
      System.err.println("Enter the rows, then \\. on a line of its own.");
    }
    StringBuilder line = new StringBuilder();
    for (int c = terminal.reader().read(); c >= 0; c = terminal.reader().read()) {
      line.append((char) c);
      if (c == '\n') {
        break;
      }
    }
    return line.toString().getBytes(UTF_8);
  }
}
