package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PrintersTest {
  private static final int BOOL = 16;
  private static final int INT4 = 23;
  private static final int TEXT = 25;
  private static final int FLOAT8 = 701;
  private static final int INT4_ARRAY = 1007;
  private static final int TEXT_ARRAY = 1009;
  private static final int JSONB = 3802;

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private final Output output = new Output(printed);

  @Test
  void aTableAlignsNumbersRightAndCountsWideCharactersTwice() {
    List<Heading> headings = List.of(Heading.of("name", TEXT), Heading.of("n", INT4));
    assertThat(print(Format.TABLE, headings, new String[][] {{"日本語", "1"}, {null, "100"}}))
        .isEqualTo(" name   |   n\n--------+-----\n 日本語 |   1\n        | 100\n(2 rows)\n");
  }

  @Test
  void aTableShowsControlCharactersInsteadOfSendingThem() {
    String value = "a\033[2J\r\n" + (char) 0x9b + (char) 0x202e;
    assertThat(print(Format.TABLE, List.of(Heading.of("\007", TEXT)), new String[][] {{value}}))
        .startsWith(" \\x07\n")
        .contains(" a\\x1B[2J\\r\\n\\u009B\\u202E\n");
  }

  @Test
  void aTableIsPrintedBeforeItsEndIsKnown() {
    RowSink printer = Format.TABLE.printer(output);
    printer.begin(List.of(Heading.of("n", INT4)));
    IntStream.range(0, 2_500).forEach(n -> printer.row(List.of("" + n)));
    output.flush();
    assertThat(printed.toString(UTF_8)).contains(" 1999\n");
  }

  @Test
  void csvTellsNullFromEmptyTextAndQuotesWhatItMust() {
    List<Heading> headings = List.of(Heading.of("a,b", TEXT), Heading.of("c", TEXT));
    assertThat(
            print(
                Format.CSV, headings, new String[][] {{null, ""}, {"x\"y", "1\n2"}, {"\\.", "z"}}))
        .isEqualTo("\"a,b\",c\n,\"\"\n\"x\"\"y\",\"1\n2\"\n\"\\.\",z\n");
  }

  @Test
  void jsonKeepsTypesArraysAndRepeatedNames() throws IOException {
    List<Heading> headings =
        List.of(
            Heading.of("a", BOOL),
            Heading.of("a", FLOAT8),
            Heading.of("a_2", JSONB),
            Heading.of("numbers", INT4_ARRAY),
            Heading.of("words", TEXT_ARRAY));
    String[][] rows = {
      {"t", "1e+100", "{\"k\": [1]}", "{{1,NULL},{3,4}}", "{x,\"NULL\",\"a,\\\"b\\\\\",NULL}"},
      {null, "-Infinity", "null", "{}", null}
    };
    String expected =
        """
        [{"a": true, "a_3": 1e100, "a_2": {"k": [1]}, "numbers": [[1, null], [3, 4]],
          "words": ["x", "NULL", "a,\\"b\\\\", null]},
         {"a": null, "a_3": "-Infinity", "a_2": null, "numbers": [], "words": null}]
        """;
    ObjectMapper json = new ObjectMapper();
    assertThat(json.readTree(print(Format.JSON, headings, rows)))
        .isEqualTo(json.readTree(expected));
  }

  @Test
  void jsonOfNoRowsIsAnEmptyArray() {
    assertThat(print(Format.JSON, List.of(Heading.of("a", TEXT)), new String[][] {}))
        .isEqualTo("[]\n");
  }

  private String print(Format format, List<Heading> headings, String[][] rows) {
    RowSink printer = format.printer(output);
    printer.begin(headings);
    Arrays.stream(rows).map(Arrays::asList).forEach(printer::row);
    printer.end();
    output.flush();
    return printed.toString(UTF_8);
  }
}
