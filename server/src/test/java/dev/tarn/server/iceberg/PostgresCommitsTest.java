package dev.tarn.server.iceberg;

class PostgresCommitsTest extends CommitsContract {
  PostgresCommitsTest() {
    super(new RestLake(false, RestLake.Stores.POSTGRES));
  }
}
