package dev.tarn.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * Another engine's view lends its owner's grants as one of Tarn's does, though its names are not
 * bound.
 */
class ViewRightsTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static void createView(RESTCatalog client, String name, String query) {
    client
        .buildView(TableIdentifier.of(RestLake.PUBLIC, name))
        .withSchema(new Schema(Types.NestedField.optional(1, "id", Types.LongType.get())))
        .withDefaultNamespace(RestLake.PUBLIC)
        .withQuery("postgresql", query)
        .create();
  }

  private static List<String> asRole(String role, String query) {
    try {
      return LAKE.sql("SET ROLE " + role, query);
    } finally {
      LAKE.sql("RESET ROLE");
    }
  }

  @Test
  void itLendsOnlyTheTablesThatItsNamesMeanOnMain() {
    LAKE.sql("CREATE ROLE reader", "CREATE TABLE latest AS SELECT 1::bigint AS id");
    createView(LAKE.client(), "shown", "SELECT id FROM latest");
    LAKE.sql(
        "CREATE TAG earlier",
        "ALTER TABLE latest RENAME TO withdrawn",
        "CREATE TABLE latest AS SELECT 2::bigint AS id",
        "GRANT SELECT ON shown TO reader");

    assertThat(asRole("reader", "SELECT id FROM shown")).containsExactly("2");
    assertThatThrownBy(() -> asRole("reader", "SELECT id FROM shown AT (VERSION => 'earlier')"))
        .hasMessageStartingWith("42501");
  }

  @Test
  void itsMakerLearnsNothingOfWhatIsClosedToThem() {
    LAKE.sql(
        "CREATE SCHEMA vault",
        "CREATE TABLE vault.keys (id bigint)",
        "CREATE TABLE inbox (id bigint)");
    RESTCatalog maker =
        LAKE.clientOf(LAKE.user("maker", "CREATE ON SCHEMA public", "INSERT ON inbox"));
    createView(maker, "right_guess", "SELECT id FROM vault.keys");
    createView(maker, "wrong_guess", "SELECT id FROM vault.locks");
    createView(maker, "peek", "SELECT id FROM inbox");

    assertThatThrownBy(() -> asRole("maker", "TABLE right_guess")).hasMessageStartingWith("42P01");
    assertThatThrownBy(() -> asRole("maker", "TABLE wrong_guess")).hasMessageStartingWith("42P01");
    assertThatThrownBy(() -> asRole("maker", "TABLE peek")).hasMessageStartingWith("42501");
    assertThatThrownBy(() -> LAKE.sql("TABLE right_guess")).hasMessageStartingWith("42501");
  }
}
