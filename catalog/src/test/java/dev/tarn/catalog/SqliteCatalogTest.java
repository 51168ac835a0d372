package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteCatalogTest extends CatalogContract {
  @TempDir Path folder;

  @Override
  DataSource emptyDatabase() {
    return Database.sqliteSource(folder.resolve("odd ?name=#%20.db"));
  }

  @Override
  boolean isSqlite() {
    return true;
  }

  @Test
  void aFileThatIsNoDatabaseIsNamed() throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("other.db"), "not a database, but long enough to tell".repeat(9));

    assertThatThrownBy(() -> Catalog.open(Database.sqlite(file), Clock.systemUTC()))
        .hasMessageContainingAll("other.db", "damaged");
  }
}
