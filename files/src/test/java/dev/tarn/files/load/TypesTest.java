package dev.tarn.files.load;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.files.load.Loads.Table;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Types come from every row, and no value is altered to fit one. */
class TypesTest {
  private static final int PAST_THE_SAMPLE = 5000;

  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1                   | 007                           | text                        | 007
          1                   | +4930123                      | text                        | +4930123
          1                   | 1_000                         | text                        | 1_000
          1                   | 0x1F                          | text                        | 0x1F
          1                   | 12E345                        | text                        | 12E345
          1                   | 123 456                       | text                        | 123 456
          1                   | 9223372036854775807           | bigint                      | 9223372036854775807
          1                   | 9223372036854775808           | text                        | 9223372036854775808
          1                   | 123456789012345678901234567   | text                        | 123456789012345678901234567
          1                   | 2.5                           | numeric(18,1)               | 2.5
          1                   | 2,5                           | numeric(18,1)               | 2.5
          1                   | 1,234,567                     | bigint                      | 1234567
          1                   | −3                            | bigint                      | -3
          1.5                 | 0.1234567890123456789         | numeric(38,19)              | 0.1234567890123456789
          1.5                 | 1234567890123456789.5         | numeric(38,1)               | 1234567890123456789.5
          1.5                 | 01.5                          | text                        | 01.5
          1.5                 | 2,5                           | text                        | 2,5
          1.5                 | 1e-05                         | double precision            | 1e-05
          1.5                 | NaN                           | double precision            | nan
          1.5e3               | 12345678901234567             | text                        | 12345678901234567
          1.5                 | n/a                           | text                        | n/a
          ''                  | 5                             | bigint                      | 5
          ''                  | 192.168.100.200               | text                        | 192.168.100.200
          true                | FALSE                         | boolean                     | false
          true                | 1                             | text                        | 1
          2026-01-31          | 2026-01-31 10:15              | timestamp without time zone | 2026-01-31 10:15:00
          2026-01-31          | 1/31/2026 12:05 AM            | timestamp without time zone | 2026-01-31 00:05:00
          2026-01-31          | abcd-ef-gh                    | text                        | abcd-ef-gh
          2026-01-31          | 2026-01-31 or so              | text                        | 2026-01-31 or so
          2026-01-31 10:00:00 | 2026-01-31T10:00:00+02:00     | timestamp with time zone    | 2026-01-31 08:00:00+00
          2026-01-31 10:00:00 | 2026-01-31 10:00:00 -0130     | timestamp with time zone    | 2026-01-31 11:30:00+00
          2026-01-31 10:00:00 | 2026-01-31 10:00:00.123456789 | timestamp_ns                | 2026-01-31 10:00:00.123456789
          01/02/2026          | 31/01/2026                    | date                        | 2026-01-31
          01/02/2026          | 01/31/2026                    | date                        | 2026-01-31
          31/01/2026          | 01/31/2026                    | text                        | 01/31/2026
          10:15               | 3:05:09 pm                    | time without time zone      | 15:05:09
          """)
  void theLastRowCountsAsMuchAsTheFirst(String usual, String last, String type, String shown) {
    for (int rows : List.of(1, PAST_THE_SAMPLE)) {
      Table table =
          new Loads(folder)
              .csv("k\tv\n" + ("x\t" + usual + "\n").repeat(rows) + "x\t" + last + "\n");
      assertThat(table.columns()).as("after %d rows", rows).endsWith("v " + type);
      assertThat(table.rows()).hasSize(rows + 1).endsWith("x|" + shown);
    }
  }

  @Test
  void aCleanFileIsWrittenOnce() {
    String row = "1,2.50,2026-01-31,2026-01-31 10:00:00,true,text,\n";
    assertThat(new Loads(folder).csv("a,b,c,d,e,f,g\n" + row.repeat(PAST_THE_SAMPLE)).writes())
        .isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"01/02/2026", "01.02.2026", "1-2-2026"})
  void datesThatFitBothOrdersAreRefused(String date) {
    String text = "id,Due\n1," + date + "\n";
    assertThat(new Loads(folder).csvFailure(text))
        .contains("column \"due\" of \"a.csv\"", date, "--date-order");
    assertThat(new Loads(folder).into("id INTEGER", "due DATE").csvFailure(text))
        .contains("\"due\"", "--date-order");
    assertThat(new Loads(folder).with("date_order", "dmy").csv(text).rows())
        .containsExactly("1|2026-02-01");
    assertThat(new Loads(folder).with("date_order", "mdy").csv(text).rows())
        .containsExactly("1|2026-01-02");
    assertThat(new Loads(folder).with("text", "Due").csv(text).rows()).containsExactly("1|" + date);
  }

  @Test
  void aMarkThatMayGroupThousandsIsRefusedUnlessSomethingTells() {
    assertThat(new Loads(folder).csvFailure("k;v\nx;1.234\n"))
        .contains("column \"v\"", "--decimal");
    assertThat(new Loads(folder).csvFailure("k,v\nx,\"1,234\"\n"))
        .contains("column \"v\"", "--decimal");
    assertThat(new Loads(folder).csv("k,v\nx,1.234\n").rows()).containsExactly("x|1.234");
    assertThat(new Loads(folder).csv("k;v\n0,5;1.234\n").rows()).containsExactly("0.5|1234");
    assertThat(new Loads(folder).csv("k,v\n0.5,\"1,234\"\n").rows()).containsExactly("0.5|1234");
    assertThat(new Loads(folder).with("decimal", "comma").csv("k;v\nx;1,234\n").rows())
        .containsExactly("x|1.234");
  }

  @Test
  void anAmbiguityFarDownIsRefusedToo() {
    String text = "k;v\n" + "x;1\n".repeat(PAST_THE_SAMPLE) + "x;1.234\n";
    assertThat(new Loads(folder).into("k VARCHAR", "v DOUBLE").csvFailure(text))
        .contains("--decimal");
  }

  @Test
  void aColumnThatStaysTextSaysWhy() {
    assertThat(new Loads(folder).csv("v\n1\n2\nNA\n").notices())
        .containsExactly(
            "column \"v\" of \"a.csv\" stays text, because \"NA\" is not a plain number");
    assertThat(new Loads(folder).csv("v\n$1.50\n(2.00)\n3 €\n").notices())
        .singleElement()
        .asString()
        .contains("\"$1.50\"");
    assertThat(new Loads(folder).with("null", "NA").csv("v\n1\nNA\n").rows())
        .containsExactly("1", "∅");
  }

  @Test
  void aDeclaredTypeTakesEverySpellingThatLosesNothing() {
    Loads loads =
        new Loads(folder).into("i INTEGER", "n DECIMAL(6,2)", "d DATE", "b BOOLEAN", "l INTEGER[]");
    assertThat(
            loads
                .csv(
                    "i,n,d,b,l\n 12.0 ,1.2345e3,2026-01-31 00:00,yes,\"{1,2}\"\n+07,.500,20260201,0,[3]\n")
                .rows())
        .containsExactly("12|1234.50|2026-01-31|true|[1, 2]", "7|0.50|2026-02-01|false|[3]");
  }

  @Test
  void filesWithOtherConventionsMakeOneTable() {
    Loads loads = new Loads(folder);
    Table table =
        loads.load(
            loads.file("a.csv", "id,n\n1,2\n"),
            loads.file("b.csv", "N;ID;note\n2,5;2;hi\n"),
            loads.file("c.jsonl", "{\"id\":3,\"n\":0.125}\n"));
    assertThat(table.columns()).containsExactly("id bigint", "n numeric(22,3)", "note text");
    assertThat(table.rows()).containsExactly("1|2.000|∅", "2|2.500|hi", "3|0.125|∅");
  }

  @Test
  void aFileThatLacksAColumnGivesItsDefault() {
    Loads loads = new Loads(folder).into("a INTEGER", "b INTEGER");
    assertThat(loads.load(loads.file("1.csv", "a,b\n1,\n"), loads.file("2.csv", "a\n2\n")).rows())
        .containsExactly("1|∅", "2|7");
  }
}
