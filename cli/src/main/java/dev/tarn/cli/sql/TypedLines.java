package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import org.jline.terminal.Terminal;
import org.jline.utils.NonBlockingReader;

/** The lines that a person types or pastes for a COPY. They bypass editing, so tabs stay tabs. */
final class TypedLines implements CopyLines.Source {
  private static final long POLL_MILLISECONDS = 100;

  private final Terminal terminal;
  private final Runner runner;
  private boolean prompted;

  TypedLines(Terminal terminal, Runner runner) {
    this.terminal = terminal;
    this.runner = runner;
  }

  @Override
  public byte[] readLine() throws IOException {
    if (!prompted) {
      prompted = true;
      System.err.println("Enter the rows, then \\. on a line of its own.");
    }
    StringBuilder line = new StringBuilder();
    for (int c = readKey(); c != NonBlockingReader.EOF; c = readKey()) {
      line.append((char) c);
      if (c == '\n') {
        break;
      }
    }
    return line.toString().getBytes(UTF_8);
  }

  private int readKey() throws IOException {
    int key;
    do {
      runner.throwIfCanceled();
      key = terminal.reader().read(POLL_MILLISECONDS);
    } while (key == NonBlockingReader.READ_EXPIRED);
    return key;
  }
}
