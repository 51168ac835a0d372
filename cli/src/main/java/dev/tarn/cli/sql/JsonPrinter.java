package dev.tarn.cli.sql;

import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Prints an array with one object for each row. A result that fails leaves the array open. */
final class JsonPrinter implements RowSink {
  private final Output output;
  private final StringBuilder line = new StringBuilder();
  private List<Heading> headings = List.of();
  private List<String> keys = List.of();
  private boolean first = true;

  JsonPrinter(Output output) {
    this.output = output;
  }

  @Override
  public void begin(List<Heading> headings) {
    this.headings = headings;
    keys = distinctNames(headings);
  }

  /** Readers of JSON keep only one of two equal keys, so a repeated name gets a number. */
  private static List<String> distinctNames(List<Heading> headings) {
    Set<String> given = headings.stream().map(Heading::name).collect(toSet());
    Set<String> names = new LinkedHashSet<>();
    for (Heading heading : headings) {
      String name = heading.name();
      for (int number = 2; names.contains(name) || (number > 2 && given.contains(name)); number++) {
        name = heading.name() + "_" + number;
      }
      names.add(name);
    }
    return List.copyOf(names);
  }

  @Override
  public void row(List<@Nullable String> values) {
    line.setLength(0);
    line.append(first ? "[\n{" : ",\n{");
    first = false;
    for (int column = 0; column < values.size(); column++) {
      line.append(column == 0 ? "" : ",");
      appendString(keys.get(column));
      line.append(':');
      Heading heading = headings.get(column);
      String value = values.get(column);
      if (value != null && heading.array()) {
        appendArray(heading.kind(), value);
      } else {
        appendValue(heading.kind(), value);
      }
    }
    output.print(line.append('}'));
  }

  @Override
  public void end() {
    output.print(first ? "[]\n" : "\n]\n");
  }

  private void appendValue(Heading.Kind kind, @Nullable String value) {
    if (value == null) {
      line.append("null");
    } else if (kind == Heading.Kind.BOOLEAN) {
      line.append(value.equals("t"));
    } else if (kind == Heading.Kind.JSON || (kind == Heading.Kind.NUMBER && isFinite(value))) {
      line.append(value);
    } else {
      appendString(value);
    }
  }

  /** Rewrites the text form of an array, such as <code>{{1,NULL},{"a \\"b\\""}}</code>. */
  private void appendArray(Heading.Kind kind, String text) {
    int at = text.indexOf('{');
    while (at < text.length()) {
      int structural = "{},".indexOf(text.charAt(at));
      if (structural >= 0) {
        line.append("[],".charAt(structural));
        at++;
      } else if (text.charAt(at) == '"') {
        StringBuilder element = new StringBuilder();
        for (at++; text.charAt(at) != '"'; at++) {
          at += text.charAt(at) == '\\' ? 1 : 0;
          element.append(text.charAt(at));
        }
        at++;
        appendValue(kind, element.toString());
      } else {
        int start = at;
        while (text.charAt(at) != ',' && text.charAt(at) != '}') {
          at++;
        }
        String element = text.substring(start, at);
        appendValue(kind, element.equals("NULL") ? null : element);
      }
    }
  }

  private static boolean isFinite(String number) {
    return Character.isDigit(number.charAt(number.length() - 1));
  }

  private void appendString(String text) {
    line.append('"');
    JsonStringEncoder.getInstance().quoteAsString(text, line);
    line.append('"');
  }
}
