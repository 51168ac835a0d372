package dev.tarn.table.scan;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.LongBuffer;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.roaringbitmap.RoaringBitmap;

class ScanFunctionsTest {
  private static final int ROWS = 200_000;

  @ParameterizedTest
  @ValueSource(ints = {1, 3, 500})
  void aChunkOfAnyFilesAndOrderLosesJustItsDeletedRows(int stride) {
    Random random = new Random(stride);
    RoaringBitmap sparse = RoaringBitmap.bitmapOf(random.ints(3000, 0, ROWS).toArray());
    RoaringBitmap dense = RoaringBitmap.bitmapOf(random.ints(ROWS, 0, ROWS).toArray());
    RoaringBitmap runs = RoaringBitmap.bitmapOfRange(60_000, 140_000);
    List<RoaringBitmap> deleted = List.of(sparse, dense, runs, new RoaringBitmap());
    ScanFunctions functions = new ScanFunctions();
    long handle = functions.open(new ScanFunctions.State(deleted, List.of()));
    for (int chunk = 0; chunk < 200; chunk++) {
      int count = 1 + random.nextInt(2048);
      long[] files = new long[count];
      long[] positions = new long[count];
      byte[] expected = new byte[count];
      for (int i = 0, file = 0, position = 0; i < count; i++) {
        if (i == 0 || random.nextInt(700) == 0) {
          file = random.nextInt(deleted.size());
          position = random.nextInt(ROWS);
        }
        position += 1 + random.nextInt(stride);
        files[i] = ScanFunctions.fileKey(handle, file);
        positions[i] = position;
        expected[i] = (byte) (deleted.get(file).contains(position) ? 0 : 1);
      }
      assertThat(functions.live(LongBuffer.wrap(files), LongBuffer.wrap(positions), count))
          .isEqualTo(expected);
    }
  }
}
