package dev.tarn.catalog;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.catalog.store.SqliteStore;
import dev.tarn.catalog.store.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Clock;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.sqlite.ProgressHandler;

class SqliteCatalogTest {
  @TempDir Path folder;

  private Store newStore() {
    return new SqliteStore(folder.resolve(UUID.randomUUID() + " odd ?name=#%20.db"));
  }

  @Nested
  class Contract extends CatalogContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class Upkeep extends UpkeepContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class OfRefs extends RefsContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class OfAncestry extends AncestryContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class Tailed extends TailContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class Concurrency extends ConcurrencyContract {
    @Override
    Store emptyStore() {
      return newStore();
    }
  }

  @Nested
  class Cost extends CostContract {
    private long instructions;

    @Override
    Store emptyStore() {
      return newStore();
    }

    @Override
    long workDone(List<Connection> connections) throws SQLException {
      for (Connection connection : connections) {
        ProgressHandler.setHandler(
            connection,
            1,
            new ProgressHandler() {
              @Override
              protected int progress() {
                instructions++;
                return 0;
              }
            });
      }
      return instructions;
    }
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
