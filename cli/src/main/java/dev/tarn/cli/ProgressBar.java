package dev.tarn.cli;

import dev.tarn.cli.sql.Keyboard;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/** One line on a terminal that shows how far the work has come. Anywhere else it shows nothing. */
final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;

  private final PrintStream out;
  private final boolean visible;
  private String line = "";
  private String step = "";
  private int percent;

  private ProgressBar(PrintStream out, boolean visible) {
    this.out = out;
    this.visible = visible;
  }

  static ProgressBar onStandardError() {
    return new ProgressBar(System.err, isTerminal());
  }

  // Java's console needs standard input to be the terminal too, which it is not in a pipeline.
  private static boolean isTerminal() {
    try {
      String device = Files.readSymbolicLink(Path.of("/proc/self/fd/2")).toString();
      return device.startsWith("/dev/pts/") || device.startsWith("/dev/tty");
    } catch (IOException notLinux) {
      return Keyboard.console().isPresent();
    }
  }

  synchronized void show(String newStep, double fraction) {
    int newPercent = (int) (Math.min(fraction, 1) * 100);
    if (!visible || (newStep.equals(step) && newPercent == percent)) {
      return;
    }
    step = newStep;
    percent = newPercent;
    int done = percent * WIDTH / 100;
    line =
        String.format(
            Locale.ROOT,
            "%-13s [%s%s] %3d%%",
            step,
            "#".repeat(done),
            ".".repeat(WIDTH - done),
            percent);
    out.print("\r" + line);
  }

  synchronized void printAbove(String message) {
    erase();
    out.println(message);
  }

  private void erase() {
    if (!line.isEmpty()) {
      out.print("\r" + " ".repeat(line.length()) + "\r");
    }
    line = "";
    step = "";
  }

  @Override
  public synchronized void close() {
    erase();
  }
}
