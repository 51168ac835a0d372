package dev.tarn.files.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.files.load.Loads.Table;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVParser;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files that others wrote, against Apache Commons CSV. */
class RealFilesTest {
  private static final Path IEEE_DATA = Path.of("/usr/share/ieee-data");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"oui.csv", "mam.csv", "oui36.csv", "iab.csv"})
  void ieeeRegistriesAgreeWithAnIndependentReader(String name) throws IOException {
    Path file = require(IEEE_DATA.resolve(name));
    List<String> expected;
    try (CSVParser parser = CSVParser.parse(file, UTF_8, CSVFormat.RFC4180)) {
      expected =
          parser.stream()
              .skip(1)
              .map(
                  row ->
                      row.stream().map(cell -> cell.isEmpty() ? "∅" : cell).collect(joining("|")))
              .toList();
    }
    Table direct = new Loads(folder).load(file);
    assertThat(direct.columns())
        .containsExactly(
            "registry text",
            "assignment text",
            "organization_name text",
            "organization_address text");
    assertThat(direct.rows()).hasSizeGreaterThan(1000).isEqualTo(expected);

    // In UTF-16 the same rows go through Tarn's own reader rather than DuckDB's.
    Loads loads = new Loads(folder);
    assertThat(
            loads
                .load(loads.file(name, Files.readString(file).getBytes(StandardCharsets.UTF_16)))
                .rows())
        .isEqualTo(expected);
  }

  private static Path require(Path file) {
    if (Files.exists(file)) {
      return file;
    }
    String message = file + " is missing. Get it with: apt-get install ieee-data";
    assertThat(System.getenv("CI")).as(message).isNotEqualTo("true");
    System.err.println("Skipped: " + message);
    return Assumptions.abort(message);
  }
}
