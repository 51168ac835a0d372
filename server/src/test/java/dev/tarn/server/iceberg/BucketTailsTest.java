package dev.tarn.server.iceberg;

class BucketTailsTest extends TailsContract {
  BucketTailsTest() {
    super(new RestLake(false, RestLake.Stores.POSTGRES_AND_MINIO));
  }
}
