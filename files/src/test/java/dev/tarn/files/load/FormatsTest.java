package dev.tarn.files.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Quoting;
import dev.tarn.files.Compression;
import dev.tarn.files.Globs;
import dev.tarn.files.load.Loads.Table;
import java.io.IOException;
import java.io.OutputStream;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumWriter;
import org.dhatim.fastexcel.Workbook;
import org.dhatim.fastexcel.Worksheet;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** JSON, Parquet, Avro and Excel, and what goes wrong with files. */
class FormatsTest {
  private static final Schema AVRO =
      new Schema.Parser()
          .parse(
              """
              {"type": "record", "name": "r", "fields": [
                {"name": "Id", "type": "long"},
                {"name": "name", "type": ["null", "string"]},
                {"name": "price", "type": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2}},
                {"name": "day", "type": {"type": "int", "logicalType": "date"}},
                {"name": "seen", "type": {"type": "long", "logicalType": "timestamp-micros"}},
                {"name": "ratio", "type": "double"},
                {"name": "tags", "type": {"type": "map", "values": {"type": "array", "items": "int"}}},
                {"name": "part", "type": {"type": "record", "name": "p", "fields": [{"name": "raw", "type": "bytes"}]}}]}
              """);

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"%s\n%s\n", "\uFEFF%s\r\n\r\n%s", "[%s,%s]", "[\n  %s,\n  %s\n]\n"})
  void jsonKeepsNumbersAndStringsAsTheyAre(String layout) {
    String first =
        "{\"ID\":1,\"n\":0.12345678901234567890,\"zip\":\"123\",\"day\":\"2026-01-31\",\"ok\":true}";
    String second = "{\"n\":2,\"ID\":12345678901234567890123,\"zip\":\"\",\"more\":{\"a\":[1.10]}}";
    Loads loads = new Loads(folder);
    Table table = loads.load(loads.file("no-extension", layout.formatted(first, second)));
    assertThat(table.columns())
        .containsExactly(
            "id numeric(38,0)",
            "n numeric(38,20)",
            "zip text",
            "day date",
            "ok boolean",
            "more jsonb");
    assertThat(table.rows().get(0)).isEqualTo("1|0.12345678901234567890|123|2026-01-31|true|∅");
    assertThat(table.rows().get(1).replace(" ", ""))
        .isEqualTo("12345678901234567890123|2.00000000000000000000||∅|∅|{\"a\":[1.10]}");
  }

  @Test
  void jsonFillsNestedColumns() {
    Loads loads = new Loads(folder).into("s STRUCT(a DECIMAL(30,20), b VARCHAR[])");
    assertThat(
            loads
                .load(
                    loads.file(
                        "a.jsonl",
                        "{\"s\":{\"a\":0.12345678901234567891}}\n{\"s\":{\"b\":[\"x\",null]}}"))
                .rows())
        .containsExactly("{'a': 0.12345678901234567891, 'b': NULL}", "{'a': NULL, 'b': [x, NULL]}");
    assertThat(loads.failure(loads.file("a.jsonl", "{\"s\":null}\n{\"s\":{\"c\":1}}")))
        .contains("line 2, column \"s\"");
  }

  @Test
  void brokenJsonIsNamedByItsLine() {
    Loads loads = new Loads(folder);
    assertThat(loads.failure(loads.file("a.jsonl", "{\"a\":1}\n{\"a\":\n{\"a\":3}\n")))
        .startsWith("22P04 \"a.jsonl\", line 2: the JSON is not valid");
    assertThat(loads.failure(loads.file("a.json", "[\n{\"a\":1},\n{\"a\":2")))
        .startsWith("22P04 \"a.json\", line 3")
        .doesNotContain("Source");
  }

  private Path parquet(String name, String query) throws IOException {
    Path file = folder.resolve(name);
    Files.createDirectories(file.getParent());
    Loads.duck("COPY (" + query + ") TO " + Quoting.literal(file.toString()) + " (FORMAT parquet)");
    return file;
  }

  @Test
  void parquetKeepsItsTypesWhateverItsFolderIsCalled() throws IOException {
    Table table =
        new Loads(folder)
            .load(
                parquet(
                    "id=5/a.parquet",
                    "SELECT 1 AS id, '007' AS \"Zip Code\", {a: [1.5]} AS s, '1' AS n"));
    assertThat(table.columns())
        .containsExactly("id integer", "zip_code text", "s struct(a numeric(2,1)[])", "n text");
    assertThat(table.rows()).containsExactly("1|007|{'a': [1.5]}|1");
  }

  @ParameterizedTest
  @ValueSource(strings = {"v", "file_row_number"})
  void parquetIsNotRoundedIntoAColumn(String name) throws IOException {
    Path file = parquet("a.parquet", "SELECT unnest([1.0, 2.5, 3.0]) AS " + name);
    Loads loads = new Loads(folder).into(name + " INTEGER");
    assertThat(loads.failure(file)).contains("\"a.parquet\", row 2", "\"2.5\"");
    assertThat(loads.settingAside(folder.resolve("bad")).load(file).rows())
        .containsExactly("1", "3");
  }

  private Path avro(String codec, int rows) throws IOException {
    Path file = folder.resolve("a.avro");
    try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>(AVRO))) {
      out.setCodec(CodecFactory.fromString(codec)).create(AVRO, file.toFile());
      for (long id = 0; id < rows; id++) {
        GenericData.Record part = new GenericData.Record(AVRO.getField("part").schema());
        part.put(0, ByteBuffer.wrap(new byte[] {0, -1}));
        GenericData.Record row = new GenericData.Record(AVRO);
        row.put("Id", id);
        row.put("name", id == 0 ? "0\"7" : null);
        row.put("price", ByteBuffer.wrap(new BigInteger("-12345678901234567890125").toByteArray()));
        row.put("day", 31);
        row.put("seen", -1L);
        row.put("ratio", 1e-30);
        row.put("tags", Map.of("k", List.of(1, 2)));
        row.put("part", part);
        out.append(row);
      }
    }
    return file;
  }

  @ParameterizedTest
  @ValueSource(strings = {"null", "deflate", "snappy", "zstandard", "bzip2"})
  void avroKeepsItsTypes(String codec) throws IOException {
    Table table = new Loads(folder).load(avro(codec, 2));
    assertThat(table.columns())
        .containsExactly(
            "id bigint",
            "name text",
            "price numeric(30,2)",
            "day date",
            "seen timestamp with time zone",
            "ratio double precision",
            "tags map(text, integer[])",
            "part struct(raw bytea)");
    String rest =
        "|-123456789012345678901.25|1970-02-01|1969-12-31 23:59:59.999999+00|1e-30|{k=[1, 2]}|{'raw': '\\\\x00\\\\xFF'}";
    assertThat(table.rows()).containsExactly("0|0\"7" + rest, "1|∅" + rest);
  }

  private Path workbook() throws IOException {
    Path file = folder.resolve("a.xlsx");
    try (OutputStream out = Files.newOutputStream(file);
        Workbook book = new Workbook(out, "test", "1.0")) {
      Worksheet sheet = book.newWorksheet("Orders");
      sheet.value(0, 1, "Orders in January");
      List<String> headers = List.of("Zip", "Price", "Day", "Seen", "Paid", "Note");
      IntStream.range(0, headers.size()).forEach(i -> sheet.value(2, i + 1, headers.get(i)));
      for (int row : List.of(3, 5)) {
        sheet.value(row, 1, row * 100);
        sheet.style(row, 1).format("00000").set();
        sheet.value(row, 2, row == 3 ? 0.1 + 0.2 : 1.234);
        sheet.style(row, 2).format("0.00 \"days\"").set();
        sheet.value(row, 3, LocalDate.of(2026, 1, row));
        sheet.style(row, 3).format("d/m/yyyy").set();
        sheet.value(row, 4, LocalDateTime.of(2026, 1, row, 10, 15, 7));
        sheet.style(row, 4).format("yyyy-mm-dd h:mm").set();
        sheet.value(row, 5, row == 3);
      }
      sheet.value(3, 6, "first");
      Worksheet other = book.newWorksheet("Other");
      other.value(0, 0, "x");
      other.value(1, 0, 1);
    }
    return file;
  }

  @Test
  void excelGivesWhatItsCellsMean() throws IOException {
    Table table = new Loads(folder).load(workbook());
    assertThat(table.columns())
        .containsExactly(
            "zip text",
            "price numeric(18,3)",
            "day date",
            "seen timestamp without time zone",
            "paid boolean",
            "note text");
    assertThat(table.rows())
        .containsExactly(
            "00300|0.300|2026-01-03|2026-01-03 10:15:07|true|first",
            "00500|1.234|2026-01-05|2026-01-05 10:15:07|false|∅");
    assertThat(table.notices())
        .anyMatch(notice -> notice.contains("\"Other\"") && notice.contains("--sheet"));
    assertThat(new Loads(folder).with("sheet", "other").load(workbook()).rows())
        .containsExactly("1");
    assertThat(new Loads(folder).with("sheet", "nope").failure(workbook()))
        .contains("no sheet \"nope\"", "\"Orders\", \"Other\"");
  }

  @Test
  void aFileThatIsCutShortIsNamed() throws IOException {
    Loads loads = new Loads(folder);
    byte[] csv =
        IntStream.range(0, 20_000).mapToObj(i -> "r" + i + "\n").collect(joining()).getBytes(UTF_8);
    for (Path file :
        List.of(
            parquet("a.parquet", "FROM range(1000)"),
            avro("null", 5000),
            workbook(),
            loads.file("a.csv.gz", MessyCsvTest.packed(Compression.GZIP, csv)),
            loads.file("a.csv.zst", MessyCsvTest.packed(Compression.ZSTD, csv)))) {
      byte[] whole = Files.readAllBytes(file);
      for (int length : List.of(whole.length / 2, whole.length - 3)) {
        Files.write(file, Arrays.copyOf(whole, length));
        assertThat(loads.failure(file))
            .startsWith("22P04 \"" + file.getFileName() + "\" is cut short or damaged");
      }
    }
  }

  @Test
  void damageInsideOneParquetFileOfSeveralIsNamed() throws IOException {
    Path damaged = parquet("b.parquet", "FROM range(1000)");
    byte[] bytes = Files.readAllBytes(damaged);
    Arrays.fill(bytes, 5, 200, (byte) -1);
    Files.write(damaged, bytes);
    assertThat(new Loads(folder).failure(parquet("a.parquet", "FROM range(1000)"), damaged))
        .startsWith("22P04 \"b.parquet\" is cut short or damaged");
  }

  @Test
  void missingEmptyAndForeignFilesAreNamed() {
    Loads loads = new Loads(folder);
    assertThat(loads.failure(folder.resolve("gone.csv")))
        .startsWith("58P01 file \"gone.csv\" does not exist");
    assertThat(loads.csvFailure("")).startsWith("22P04 \"a.csv\" is empty");
    assertThat(loads.csvFailure("\n \n")).startsWith("22P04 \"a.csv\" is empty");
    assertThat(loads.csvFailure("\177ELF\2\1\0\0\0\0")).contains("\"a.csv\" is not text");
    assertThat(loads.failure(loads.file("a.xls", HexFormat.of().parseHex("d0cf11e0a1b11ae1"))))
        .contains("old .xls");
  }

  @Test
  void aNameIsAPatternOnlyWhereNothingHasIt() {
    Loads loads = new Loads(folder);
    Path odd = loads.file("it's [12]/a*.csv", "v\nodd\n");
    Path beside = loads.file("it's [12]/ab.csv", "v\nbeside\n");
    Path deep = loads.file("it's 1/x/y/c.csv", "v\ndeep\n");
    loads.file("it's [12]/.hidden.csv", "v\nhidden\n");
    assertThat(Globs.expand(odd.toString())).containsExactly(odd);
    assertThat(loads.load(odd).rows()).containsExactly("odd");
    assertThat(Globs.expand(folder + "/it's [12]/*.csv")).containsExactly(odd, beside);
    assertThat(Globs.expand(folder + "/**/c.csv")).containsExactly(deep);
    assertThatThrownBy(() -> Globs.expand(folder + "/*.avro"))
        .hasMessageContaining("no file matches");
  }

  @Test
  void aNumberWithAnExponentFitsIfNoDigitIsLost() {
    Loads loads = new Loads(folder).into("n DECIMAL(38,30)", "s STRUCT(a DECIMAL(38,30))[]");
    List<String> fitting =
        List.of(
            "0.00000012", "1.2345678e-7", "-3e-23", "1200e-32", "0e-40", "7.7E+3", "9.87654321e-9");
    for (String number : fitting) {
      String exact = new BigDecimal(number).setScale(30).toPlainString();
      String row = "{\"n\": %1$s, \"s\": [{\"a\": %1$s, \"none\": null}]}".formatted(number);
      assertThat(loads.load(loads.file("a.jsonl", row)).rows())
          .containsExactly(exact + "|[{'a': " + exact + "}]");
    }
    for (String row :
        List.of(
            "{\"n\": 1.5e-30}",
            "{\"s\": [{\"a\": 1.5e-30}]}",
            "{\"n\": 1e-400}",
            "{\"s\": [{\"b\": 1}]}")) {
      assertThat(loads.failure(loads.file("a.jsonl", row))).contains("line 1", "does not fit");
    }
  }
}
