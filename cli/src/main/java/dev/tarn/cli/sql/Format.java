package dev.tarn.cli.sql;

import java.util.Locale;
import java.util.function.Function;

/** The ways to print a result. */
public enum Format {
  TABLE(TablePrinter::new),
  CSV(output -> new CsvPrinter(output, false)),
  SPREADSHEET(output -> new CsvPrinter(output, true)),
  JSON(JsonPrinter::new);

  @SuppressWarnings("ImmutableEnumChecker") // These functions hold no state.
  private final Function<Output, RowSink> printer;

  Format(Function<Output, RowSink> printer) {
    this.printer = printer;
  }

  RowSink printer(Output output) {
    return printer.apply(output);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
