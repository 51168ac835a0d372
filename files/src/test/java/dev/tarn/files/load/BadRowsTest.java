package dev.tarn.files.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.files.load.Loads.Table;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A bad row is named by file, line, column and value, or is set aside. */
class BadRowsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INTEGER      | 1          | abc                       | 22P02
          INTEGER      | 1          | 2.5                       | 22P02
          INTEGER      | 1          | 3000000000                | 22003
          DECIMAL(5,2) | 1          | 1.005                     | 22P02
          DECIMAL(5,2) | 1.5        | 1234.5                    | 22003
          DOUBLE       | 1          | 1e999                     | 22003
          DATE         | 2026-01-31 | 2026-02-30                | 22008
          DATE         | 2026-01-31 | 2026-01-31 10:00          | 22P02
          TIMESTAMP    | 2026-01-31 | 2026-01-31 10:00:00+02:00 | 22P02
          BOOLEAN      | true       | maybe                     | 22P02
          UUID         | ''         | 1234                      | 22P02
          JSON         | 1          | {oops                     | 22P02
          """)
  void aBadValueIsNamed(String type, String good, String bad, String state) {
    String text =
        "note,v\n\"two\nlines\","
            + good
            + "\n\n"
            + ("x," + good + "\n").repeat(3000)
            + "x,"
            + bad
            + "\n";
    assertThat(new Loads(folder).into("note VARCHAR", "v " + type).csvFailure(text))
        .startsWith(state + " \"a.csv\", line 3005, column \"v\": \"" + bad + "\" does not fit")
        .contains("--bad-rows");
  }

  @Test
  void theRightFileOfSeveralIsNamed() {
    Loads loads = new Loads(folder).into("a! INTEGER", "b INTEGER");
    assertThat(
            loads.failure(loads.file("1.csv", "a,b\n1,2\n"), loads.file("2.csv", "a,b\n1,2\n,3\n")))
        .startsWith("23502 \"2.csv\", line 3, column \"a\": the value is missing");
  }

  @Test
  void malformedRowsAreNamed() {
    Loads loads = new Loads(folder);
    assertThat(loads.csvFailure("a,b\n1,2\n3"))
        .startsWith("22P04 \"a.csv\", line 3: the row has 1 field instead of 2; column \"b\"");
    assertThat(loads.csvFailure("a,b\n1,2\n3,4,5\n")).contains("line 3", "\"5\" has no column");
    assertThat(loads.csvFailure("a,b\n1,\"2\n3,4\n")).contains("line 2", "not closed");
    byte[] mixed = "a,b\né,é\nx,?\n".getBytes(UTF_8);
    mixed[mixed.length - 2] = (byte) 0xE9;
    assertThat(loads.failure(loads.file("a.csv", mixed))).startsWith("22021 \"a.csv\", line 3");
  }

  @Test
  void badRowsAreSetAsideAndTheRestKeepTheirOrder() throws IOException {
    Path aside = folder.resolve("bad.jsonl");
    Table table =
        new Loads(folder)
            .into("a INTEGER", "b VARCHAR")
            .settingAside(aside)
            .csv("a,b\n1,x\nno,y\n2,\"open\n3,z\n4\n5,w\n");
    assertThat(table.rows()).containsExactly("1|x", "3|z", "5|w");
    assertThat(table.notices()).containsExactly("3 bad rows were set aside in \"bad.jsonl\"");
    assertThat(
            Files.readString(aside)
                .replace(folder + "/", "")
                .replace("\\\"", "`")
                .replace('"', '\'')
                .lines())
        .containsExactly(
            "{'file':'a.csv','line':3,'column':'a','value':'no','problem':'`no` does not fit type integer','row':{'a':'no','b':'y'}}",
            "{'file':'a.csv','line':4,'column':null,'value':'2,`open','problem':'field 2 opens a quote that is not closed','row':null}",
            "{'file':'a.csv','line':6,'column':null,'value':'4','problem':'the row has 1 field instead of 2; column `b` is missing','row':null}");
  }

  @Test
  void goodRowsOnTheLineOfABadOneAreKept() {
    Loads loads = new Loads(folder).into("a INTEGER").settingAside(folder.resolve("bad.jsonl"));
    assertThat(loads.load(loads.file("a.json", "[{\"a\":1},{\"a\":\"x\"},7,{\"a\":3}]")).rows())
        .containsExactly("1", "3");
  }

  @Test
  void aFailedLoadLeavesNoFileBehind() {
    new Loads(folder)
        .settingAside(folder.resolve("bad.jsonl"))
        .csvFailure("Title\nid,day\n1,1/2/2026\n");
    assertThat(folder.toFile().list()).containsExactly("a.csv");
  }
}
