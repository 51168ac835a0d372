package dev.tarn.server.iceberg;

class SqliteCommitsTest extends CommitsContract {
  SqliteCommitsTest() {
    super(new RestLake(false));
  }
}
