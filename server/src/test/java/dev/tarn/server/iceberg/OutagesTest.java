package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.TABLES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.testing.Postgres;
import java.util.UUID;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A store that does not answer gives 503, and the same request succeeds once it is back. */
class OutagesTest {
  @RegisterExtension
  static final RestLake LAKE = new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO);

  private final String[] key = {"Idempotency-Key", UUID.randomUUID().toString()};

  private static String appendTo(String name) {
    LAKE.sql("CREATE TABLE " + name + " (id bigint)");
    Table table = LAKE.table(name);
    return Engine.appendRequest(table, Engine.write(table, 1));
  }

  @Test
  void withoutTheBucket() throws Exception {
    String request = appendTo("t");
    LAKE.minio().stop();
    try {
      LAKE.post(TABLES + "/t", request, key).fails(503, "ServiceUnavailableException", "s3://");
      LAKE.get(TABLES).is(200);
    } finally {
      LAKE.minio().startAgain();
    }
    LAKE.post(TABLES + "/t", request, key).is(200);
    assertThat(LAKE.sql("SELECT id FROM t")).containsExactly("1");
  }

  @Test
  void withoutTheDatabase() throws Exception {
    String request = appendTo("u");
    LAKE.postgres().crash();
    try {
      assertThat(
              LAKE.post(TABLES + "/u", request, key)
                  .fails(503, "ServiceUnavailableException", "metadata database")
                  .body())
          .doesNotContain(Postgres.PASSWORD);
    } finally {
      LAKE.postgres().resume();
    }
    LAKE.post(TABLES + "/u", request, key).is(200);
    assertThat(LAKE.sql("SELECT id FROM u")).containsExactly("1");
  }
}
