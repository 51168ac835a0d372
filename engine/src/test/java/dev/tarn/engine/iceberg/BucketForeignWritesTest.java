package dev.tarn.engine.iceberg;

import dev.tarn.engine.LakeOptions;
import dev.tarn.engine.storage.Buckets;
import java.nio.file.Path;
import org.apache.iceberg.io.FileIO;

/** The same with the table in a bucket, from which Tarn fetches only what each query needs. */
class BucketForeignWritesTest extends ForeignWritesTest {
  @Override
  LakeOptions optionsFor(Path directory) {
    return Buckets.lakeIn(directory).withTailRows(0);
  }

  @Override
  FileIO io() {
    return lake.resources().warehouse().storage();
  }
}
