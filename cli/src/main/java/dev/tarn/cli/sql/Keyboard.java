package dev.tarn.cli.sql;

import java.io.Console;
import java.util.Optional;

/** Tells whether a person is typing. */
public final class Keyboard {
  private Keyboard() {}

  /** The console, if standard input and output are both a terminal. */
  public static Optional<Console> console() {
    return Optional.ofNullable(System.console()).filter(Keyboard::isTerminal);
  }

  /** From Java 22 there may be a console without a terminal, and a method that says so. */
  private static boolean isTerminal(Console console) {
    try {
      return (Boolean) Console.class.getMethod("isTerminal").invoke(console);
    } catch (ReflectiveOperationException olderJava) {
      return true;
    }
  }
}
