package dev.tarn.server.iceberg;

class SqliteTailsTest extends TailsContract {
  SqliteTailsTest() {
    super(new RestLake(false));
  }
}
