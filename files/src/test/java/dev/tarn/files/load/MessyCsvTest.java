package dev.tarn.files.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.files.Compression;
import dev.tarn.files.load.Loads.Table;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file as people really save it gives the same table as a clean one. */
class MessyCsvTest {
  private static final String CLEAN =
      """
      id,name,unit_price,day,zip
      1,Müller,1234.50,2026-01-31,01234
      2,Zoë €,0.25,2026-02-01,99501
      3,,-17.00,2025-12-24,10115
      """;
  private static final List<String> ROWS =
      List.of(
          "1|Müller|1234.50|2026-01-31|01234",
          "2|Zoë €|0.25|2026-02-01|99501",
          "3|∅|-17.00|2025-12-24|10115");
  private static final String GERMAN =
      CLEAN
          .replace(',', ';')
          .replace('.', ',')
          .replaceAll("(\\d{4})-(\\d\\d)-(\\d\\d)", "$3.$2.$1");

  @TempDir Path folder;

  static Stream<Named<byte[]>> savings() throws IOException {
    Charset windows = Charset.forName("windows-1252");
    return Stream.of(
        text("clean", CLEAN),
        text("BOM", "\uFEFF" + CLEAN),
        text("CRLF", CLEAN.replace("\n", "\r\n")),
        text("CR", CLEAN.replace("\n", "\r")),
        text("mixed line ends", CLEAN.replace("01234\n", "01234\r\n")),
        text("no last line end", CLEAN.strip()),
        Named.of("UTF-16 with BOM", CLEAN.getBytes(StandardCharsets.UTF_16)),
        Named.of("UTF-16LE", CLEAN.replace(',', '\t').getBytes(StandardCharsets.UTF_16LE)),
        Named.of("Windows-1252", CLEAN.getBytes(windows)),
        text("semicolons", CLEAN.replace(',', ';')),
        text("tabs", CLEAN.replace(',', '\t')),
        text("bars", CLEAN.replace(',', '|')),
        text("German", GERMAN),
        text("German thousands", GERMAN.replace("1234,50", "1.234,50")),
        text("French thousands", GERMAN.replace("1234,50", "1\u202f234,50")),
        text("US thousands", CLEAN.replace("1234.50", "\"1,234.50\"")),
        text("US dates", CLEAN.replaceAll("(\\d{4})-0?(\\d+)-0?(\\d+)", "$2/$3/$1")),
        text("US dates, short years", CLEAN.replaceAll("20(\\d\\d)-0?(\\d+)-0?(\\d+)", "$2/$3/$1")),
        text(
            "month names",
            CLEAN
                .replace("2026-01-31", "31 Jan 2026")
                .replace("2026-02-01", "\"February 1, 2026\"")),
        text("title", "Price list\n" + CLEAN),
        text("padded title", "Price list;;;;\n;;;;\n" + GERMAN),
        text("export details", "Exported,2026-03-01\nBy,Ann\n\n" + CLEAN),
        text("sep line", "sep=;\n" + GERMAN),
        text("empty rows", "\n" + CLEAN.replace("01234\n", "01234\n\n,,,,\n   \n") + ",,,,\n\n"),
        text("empty row, plain start", CLEAN.replace("01234\n", "01234\n\n,,,,\n")),
        text("header in words", CLEAN.replace("id,name,unit_price", "ID, Name ,Unit Price")),
        text("all quoted", CLEAN.replace(",", "\",\"").replaceAll("(?m)^.+$", "\"$0\"")),
        text("spaces after commas", CLEAN.replace(",", ", ")),
        text("trailing commas", CLEAN.replace("\n", ",\n")),
        text("empty first column", CLEAN.replaceAll("(?m)^.", ",$0")),
        Named.of("gzip", packed(Compression.GZIP, CLEAN.getBytes(UTF_8))),
        Named.of(
            "all at once",
            packed(
                Compression.ZSTD,
                ("Preise\r\n\r\n" + GERMAN.replace("\n", "\r\n")).getBytes(windows))));
  }

  private static Named<byte[]> text(String name, String text) {
    return Named.of(name, text.getBytes(UTF_8));
  }

  static byte[] packed(Compression compression, byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out = compression.writing(packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  @ParameterizedTest
  @MethodSource("savings")
  void makesTheSameTable(byte[] bytes) {
    Loads loads = new Loads(folder);
    Table table = loads.load(loads.file("a.csv", bytes));
    assertThat(table.columns())
        .containsExactly(
            "id bigint", "name text", "unit_price numeric(18,2)", "day date", "zip text");
    assertThat(table.rows()).isEqualTo(ROWS);
  }

  @ParameterizedTest
  @MethodSource("savings")
  void fillsAnExistingTableAlike(byte[] bytes) {
    Loads loads =
        new Loads(folder)
            .into(
                "id INTEGER", "name VARCHAR", "unit_price DECIMAL(8,2)", "day DATE", "zip VARCHAR");
    assertThat(loads.load(loads.file("a.csv", bytes)).rows()).isEqualTo(ROWS);
  }

  @Test
  void headersMatchInAnyCaseAndOrder() {
    Table table =
        new Loads(folder)
            .into("id INTEGER", "firstname VARCHAR", "n INTEGER")
            .csv("First Name,ID\nAnn,1\n");
    assertThat(table.rows()).containsExactly("1|Ann|7");
    assertThat(table.notices())
        .containsExactly("\"a.csv\" lacks these columns, which take their defaults: n");
  }

  @Test
  void anUnknownColumnIsRefusedUnlessIgnored() {
    Loads loads = new Loads(folder).into("id INTEGER");
    assertThat(loads.csvFailure("id,extra\n1,2\n"))
        .contains("42703", "\"a.csv\"", "\"extra\"", "--ignore-unknown-columns");
    assertThat(loads.with("ignore_unknown_columns").csv("id,extra\n1,2\n").rows())
        .containsExactly("1");
  }

  @Test
  void namesBecomeConvenient() {
    assertThat(
            new Loads(folder)
                .csv("Größe (m²),a,A,,2024 Total,\"x\"\"; DROP\"\nv,v,v,v,v,v\n")
                .columns())
        .containsExactly(
            "größe_m² text",
            "a text",
            "a_2 text",
            "column4 text",
            "_2024_total text",
            "x_drop text");
  }

  @Test
  void aFirstRowOfValuesIsNotSilentlyTakenForAHeader() {
    assertThat(new Loads(folder).csvFailure("1,a\n2,b\n"))
        .contains("header or data", "--no-header");
    assertThat(new Loads(folder).with("header", "false").csv("1,a\n2,b\n").rows())
        .containsExactly("1|a", "2|b");
    assertThat(new Loads(folder).into("x INTEGER", "y VARCHAR").csv("1,a\n2,b\n").rows())
        .containsExactly("1|a", "2|b");
  }

  @Test
  void rowsOfDataAreNotTakenForTitles() {
    assertThat(new Loads(folder).csv(",name\nx,Ann\ny,Bob\n").rows())
        .containsExactly("x|Ann", "y|Bob");
    assertThat(new Loads(folder).csv("name\nSmith, J\nAnn\nBob\n").rows())
        .containsExactly("Smith, J", "Ann", "Bob");
    assertThat(new Loads(folder).csv("price\n1,5\n2,25\n").rows()).containsExactly("1.50", "2.25");
    assertThat(new Loads(folder).csvFailure("a,b\nx,y\np,q,r,s\nv,w\n"))
        .contains("line 3", "4 fields");
  }

  @Test
  void totalsAreNotLoadedUnasked() {
    String text = "item,n\na,1\nb,2\nTotal,3\n";
    assertThat(new Loads(folder).csvFailure(text)).contains("totals", "--footer 1");
    assertThat(new Loads(folder).with("footer", "1").csv(text).rows())
        .containsExactly("a|1", "b|2");
    assertThat(new Loads(folder).with("footer", "0").csv(text).rows()).hasSize(3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "A title\n"})
  void textIsKeptExactlyWhicheverReaderSplitsIt(String title) {
    assertThat(
            new Loads(folder)
                .csv(title + "a,b\n x ,\"p\r\n\"\"q\"\"\"\n\"\",5\" nail\n#c, \"d\" \n")
                .rows())
        .containsExactly(" x |p\r\n\"q\"", "|5\" nail", "#c|d");
  }

  @Test
  void quotesInTabSeparatedTextMayBeText() {
    assertThat(new Loads(folder).csv("a\tb\n\"Weird Al\" Y\t1\n\"open\t2\n").rows())
        .containsExactly("\"Weird Al\" Y|1", "\"open|2");
  }

  @Test
  void anAccentFarDownDecidesTheEncoding() {
    Loads loads = new Loads(folder);
    String text = "a,b\n" + "some plain text,x\n".repeat(70_000) + "café,y\n";
    assertThat(loads.load(loads.file("a.csv", text.getBytes(StandardCharsets.ISO_8859_1))).rows())
        .endsWith("café|y");
  }

  @Test
  void anotherAlphabetMustBeNamed() {
    Loads loads = new Loads(folder);
    Path file = loads.file("a.csv", "a,b\nМосква,x\n".getBytes(Charset.forName("windows-1251")));
    assertThat(loads.failure(file)).contains("--encoding");
    assertThat(loads.with("encoding", "WIN1251").load(file).rows()).containsExactly("Москва|x");
  }
}
