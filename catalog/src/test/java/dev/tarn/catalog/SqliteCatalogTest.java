package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.store.SqliteStore;
import dev.tarn.catalog.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SqliteCatalogTest extends CatalogContract {
  @TempDir Path folder;

  @Override
  Store emptyStore() {
    return new SqliteStore(folder.resolve("odd ?name=#%20.db"));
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
