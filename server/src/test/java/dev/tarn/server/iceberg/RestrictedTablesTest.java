package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An engine reads a table's files, so it gets none of those that rules restrict for its user. */
class RestrictedTablesTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "by_policy | CREATE POLICY p ON by_policy USING (id > 1)",
        "by_switch | ALTER TABLE by_switch ENABLE ROW LEVEL SECURITY",
        "by_mask | CREATE MASK m ON by_mask (id) USING (0)",
        "by_label | SECURITY LABEL ON COLUMN by_label.id IS 'hush'; CREATE MASK m ON LABEL 'hush' USING (NULL)",
        "by_past | ALTER TABLE by_past ADD COLUMN old int; CREATE MASK m ON by_past (old) USING (0); ALTER TABLE by_past DROP COLUMN old"
      })
  void noRouteLeadsToTheTablesOwnFiles(String name, String rule) {
    LAKE.sql(
        "CREATE TABLE " + name + " (id bigint)",
        "INSERT INTO " + name + " VALUES (1), (2)",
        "CREATE TAG " + name);
    String user = LAKE.user(name + "_user", "ALL ON " + name);
    Table loaded = LAKE.clientOf(user).loadTable(named(name));
    String append = Engine.appendRequest(loaded, Engine.write(loaded, 3));
    LAKE.sql("FLUSH " + name, rule);
    String before = LAKE.lastCommit();
    for (String prefix : List.of("main", name)) {
      String table = "v1/" + prefix + "/namespaces/public/tables/" + name;
      Stream.of(
              LAKE.send(user, "GET", table, ""),
              LAKE.send(user, "GET", table + "/credentials", ""),
              LAKE.send(user, "POST", table + "/plan", "{}"))
          .forEach(reply -> assertThat(reply.is(200).body()).doesNotContain(loaded.location()));
    }
    LAKE.send(user, "POST", RestLake.TABLES + "/" + name, append).is(403);
    assertThat(LAKE.lastCommit()).isEqualTo(before);
    assertThat(LAKE.ids(name)).containsExactlyInAnyOrder(1L, 2L);
  }

  @Test
  void aUserWhomEveryMaskExceptsGetsTheTable() {
    LAKE.sql("CREATE TABLE excepted (id bigint)");
    String user = LAKE.user("trusted", "SELECT ON excepted");
    LAKE.sql(
        "CREATE MASK m ON excepted (id) EXCEPT trusted USING (0)",
        "SECURITY LABEL ON COLUMN excepted.id IS 'idle'");
    assertThat(LAKE.clientOf(user).loadTable(named("excepted")).schema().columns()).hasSize(1);
  }

  @Test
  void aUserWithSomeColumnsGetsJustThose() {
    LAKE.sql("CREATE TABLE narrow (id bigint, pay int)");
    String user = LAKE.user("partial", "SELECT (id) ON narrow");
    assertThat(LAKE.clientOf(user).loadTable(named("narrow")).schema().columns())
        .extracting(Types.NestedField::name)
        .containsExactly("id");
  }

  @Test
  void aRenameCannotTakeAGuardedName() {
    LAKE.sql(
        "CREATE TABLE live (id bigint); CREATE TABLE staged (id bigint); CREATE MASK m ON live (id) USING (0)");
    RESTCatalog owner = LAKE.client();
    owner.renameTable(named("live"), named("retired"));
    assertThatThrownBy(() -> owner.renameTable(named("staged"), named("live")))
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining("masks");
    owner.renameTable(named("retired"), named("live"));
    assertThat(LAKE.sql("SELECT table_name FROM sys.masks WHERE table_name IN ('live', 'retired')"))
        .containsExactly("live");
  }

  @Test
  void aRenameCannotFreeARetypedColumnOfItsMask() {
    LAKE.sql(
        "CREATE TABLE retyped (id bigint, pay int); CREATE MASK m ON retyped (pay) USING (NULL)",
        "CREATE OR REPLACE TABLE retyped (id bigint, pay text)");
    Table table = LAKE.client().loadTable(named("retyped"));

    assertThatThrownBy(() -> table.updateSchema().renameColumn("pay", "free").commit())
        .isInstanceOf(ForbiddenException.class)
        .hasMessageContaining("mask or label");
    table.updateSchema().renameColumn("id", "key").commit();
    assertThat(
            LAKE.sql(
                "SELECT column_name FROM information_schema.columns WHERE table_name = 'retyped' ORDER BY 1"))
        .containsExactly("key", "pay");
  }
}
