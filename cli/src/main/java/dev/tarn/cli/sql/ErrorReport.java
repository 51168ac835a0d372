package dev.tarn.cli.sql;

import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.util.OptionalInt;
import org.slf4j.LoggerFactory;

/** Prints failures and notices on standard error, in psql's layout. */
public final class ErrorReport {
  private static final int EXCERPT_MARGIN = 60;

  private ErrorReport() {}

  public static void print(Throwable failure) {
    print(failure, "", "");
  }

  /**
   * Prints the failure of a statement with its place in the SQL.
   *
   * @param statementStart stands for the place when the failure names none
   */
  static void print(Throwable failure, Passage passage, int statementStart) {
    OptionalInt position = TarnException.of(failure).position();
    int offset = Math.min(position.orElse(statementStart), passage.text().length());
    String place =
        passage.file().map(file -> file + ":" + passage.lineOf(offset) + ": ").orElse("");
    boolean quotable = position.isPresent() && !Secrets.mayBeIn(passage.text());
    print(failure, place, quotable ? excerpt(passage, offset) : "");
  }

  static void printNotice(String severity, String message) {
    System.err.println(Printable.lines(severity + ": " + message));
  }

  private static void print(Throwable failure, String place, String excerpt) {
    LoggerFactory.getLogger(ErrorReport.class).debug("Reporting a failure", failure);
    TarnException error = TarnException.of(failure);
    // The reader of a pipe, such as head, has seen all that it wants.
    if (error.code() == ErrorCode.IO_ERROR && error.getMessage().endsWith("Broken pipe")) {
      return;
    }
    String report =
        (place + "ERROR: " + error.getMessage() + "\n")
            + excerpt
            + error.detail().map(detail -> "DETAIL: " + detail + "\n").orElse("")
            + error.hint().map(hint -> "HINT: " + hint + "\n").orElse("");
    System.err.print(Printable.lines(report));
  }

  /** The line around an offset, and a caret beneath it. */
  private static String excerpt(Passage passage, int offset) {
    String text = passage.text();
    int start = text.lastIndexOf('\n', offset - 1) + 1;
    int end = offset + text.substring(offset).lines().findFirst().orElse("").length();
    int from = Math.max(start, offset - EXCERPT_MARGIN);
    int to = Math.min(end, offset + EXCERPT_MARGIN);
    String before =
        "LINE "
            + passage.lineOf(offset)
            + (from > start ? ": ..." : ": ")
            + shown(text, from, offset);
    String after = shown(text, offset, to) + (to < end ? "..." : "");
    return before + after + "\n" + " ".repeat(Printable.width(before)) + "^\n";
  }

  private static String shown(String text, int from, int to) {
    return Printable.line(text.substring(from, to).replace('\t', ' '));
  }
}
