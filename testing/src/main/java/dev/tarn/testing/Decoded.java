package dev.tarn.testing;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;

/**
 * All that a file holds, as text to search: its bytes, and whatever Parquet, Avro, gzip and SQLite
 * keep compressed or in pieces. It needs DuckDB's and SQLite's drivers.
 */
public final class Decoded {
  private Decoded() {}

  /** The files below a folder, or the one file, whose name or content holds the text. */
  public static List<Path> holding(String text, Path place) {
    try (Stream<Path> files = Files.walk(place)) {
      return files.filter(Files::isRegularFile).filter(file -> text(file).contains(text)).toList();
    } catch (UncheckedIOException failure) {
      // A walk cannot go on past a file that is deleted beneath it.
      if (failure.getCause() instanceof NoSuchFileException) {
        return holding(text, place);
      }
      throw failure;
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  public static String text(Path file) {
    try {
      byte[] content = Files.readAllBytes(file);
      return file + text(content) + (begins(content, "SQLite format 3") ? values(file) : "");
    } catch (NoSuchFileException gone) {
      return "";
    } catch (IOException | SQLException failure) {
      throw new IllegalStateException("cannot decode " + file, failure);
    }
  }

  public static String text(byte[] content) {
    String raw = new String(content, ISO_8859_1);
    try {
      if (raw.endsWith("PAR1")) {
        return raw + parquet(content);
      } else if (begins(content, "Obj\1")) {
        return raw + avro(content);
      } else if (begins(content, "\037\213\010")) {
        return raw + text(new GZIPInputStream(new ByteArrayInputStream(content)).readAllBytes());
      }
      return raw;
    } catch (IOException | SQLException failure) {
      throw new IllegalStateException("cannot decode a file", failure);
    }
  }

  private static boolean begins(byte[] content, String magic) {
    return new String(content, 0, Math.min(content.length, magic.length()), ISO_8859_1)
        .equals(magic);
  }

  private static String avro(byte[] content) throws IOException {
    StringBuilder text = new StringBuilder();
    try (DataFileStream<GenericRecord> rows =
        new DataFileStream<>(new ByteArrayInputStream(content), new GenericDatumReader<>())) {
      rows.forEach(text::append);
    }
    return text.toString();
  }

  /** A cache holds only some columns of a file, with zeros between them. */
  private static String parquet(byte[] content) throws IOException, SQLException {
    boolean whole = begins(content, "PAR1");
    Path copy = Files.write(Files.createTempFile("decoded", ".parquet"), content);
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:")) {
      String file = "read_parquet('" + copy + "')";
      StringBuilder text = new StringBuilder();
      for (Object column : column(duck, "SELECT column_name FROM (DESCRIBE FROM " + file + ")")) {
        try {
          text.append(
              column(
                  duck,
                  "SELECT \""
                      + column.toString().replace("\"", "\"\"")
                      + "\"::varchar FROM "
                      + file));
        } catch (SQLException absent) {
          if (whole && !new String(content, ISO_8859_1).contains("\0".repeat(64))) {
            throw absent;
          }
        }
      }
      return text.toString();
    } finally {
      Files.delete(copy);
    }
  }

  private static String values(Path database) throws SQLException {
    StringBuilder text = new StringBuilder();
    try (Connection sqlite = DriverManager.getConnection("jdbc:sqlite:" + database)) {
      for (Object query :
          column(
              sqlite,
              "SELECT format('SELECT \"%w\" FROM \"%w\"', c.name, t.name) FROM sqlite_schema t, pragma_table_info(t.name) c WHERE t.type = 'table'")) {
        column(sqlite, query.toString())
            .forEach(value -> text.append(value instanceof byte[] bytes ? text(bytes) : value));
      }
    }
    return text.toString();
  }

  private static List<Object> column(Connection connection, String query) throws SQLException {
    List<Object> values = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(query)) {
      while (rows.next()) {
        Optional.ofNullable(rows.getObject(1)).ifPresent(values::add);
      }
    }
    return values;
  }
}
