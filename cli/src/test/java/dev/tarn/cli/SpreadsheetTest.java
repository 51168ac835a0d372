package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SpreadsheetTest {
  private static final String QUERY = "SELECT '=1+1' AS \"@name\", -5 AS n, '-a,b' AS t";
  private static final String GUARDED = "'@name,n,t\n'=1+1,-5,\"'-a,b\"\n";

  @TempDir Path folder;

  @Test
  void textStaysTextInAnExportForASpreadsheet() {
    String copy = "COPY (" + QUERY + ") TO 'out.csv' (spreadsheet)";

    assertThat(Tarn.in(folder).run("sql", "--format", "spreadsheet", "-c", QUERY, "-c", copy).ok())
        .isEqualTo(GUARDED);
    assertThat(folder.resolve("out.csv")).hasContent(GUARDED);
  }
}
