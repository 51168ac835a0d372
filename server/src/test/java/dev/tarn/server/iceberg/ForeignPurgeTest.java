package dev.tarn.server.iceberg;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Decoded;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A purge of what other engines have written, and what they then read. */
class ForeignPurgeTest {
  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static final long MARKER = 987_654_321_012L;

  private static List<Path> marked() {
    return Decoded.holding(Long.toString(MARKER), LAKE.folder());
  }

  private static List<List<Long>> everySnapshot(Table table) {
    return StreamSupport.stream(table.snapshots().spliterator(), false)
        .map(snapshot -> Engine.ids(IcebergGenerics.read(table).useSnapshot(snapshot.snapshotId())))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void everySnapshotKeepsItsOtherRowsAndItsDeletes(int version) {
    String name = "deletes" + version;
    LAKE.create(name);
    Table table = LAKE.table(name);
    DataFile first = Engine.append(table, 1, MARKER, 2, 3);
    DataFile second = Engine.append(table, MARKER, 4, 5, 6);
    table
        .newRowDelta()
        .addDeletes(Engine.positionDeletes(table, Map.of(first, 2L, second, 1L)))
        .commit();
    table
        .newRowDelta()
        .addDeletes(Engine.equalityDeletes(table, MARKER))
        .addDeletes(Engine.equalityDeletes(table, 5))
        .commit();
    Engine.append(table, 5, MARKER);
    Engine.write(table, MARKER);
    LAKE.sql(
        "ALTER TABLE " + name + " SET (format_version = " + version + ")",
        "DELETE FROM " + name + " WHERE id = 6");
    List<List<Long>> before = everySnapshot(LAKE.table(name));
    assertThat(marked()).hasSizeGreaterThan(4);

    LAKE.sql("PURGE FROM " + name + " WHERE id = " + MARKER);

    assertThat(marked()).isEmpty();
    assertThat(everySnapshot(LAKE.table(name)))
        .isEqualTo(
            before.stream().map(ids -> ids.stream().filter(id -> id != MARKER).toList()).toList());
    assertThat(LAKE.ids(name)).containsExactly(1L, 3L, 5L);
    Engine.append(LAKE.table(name), 7);
    assertThat(LAKE.ids(name)).containsExactly(1L, 3L, 5L, 7L);
    assertThat(LAKE.problems()).isEmpty();
  }

  @Test
  void aDeleteThatWasPlannedOnTheOldFilesFailsRatherThanMissItsRows() {
    LAKE.create("planned");
    Table table = LAKE.table("planned");
    DataFile file = Engine.append(table, MARKER, 1, 2);
    long read = table.currentSnapshot().snapshotId();
    LAKE.sql("PURGE FROM planned WHERE id = " + MARKER);

    assertThatThrownBy(
            () ->
                table
                    .newRowDelta()
                    .validateFromSnapshot(read)
                    .validateDataFilesExist(List.of(file.location()))
                    .addDeletes(Engine.positionDeletes(table, file, 1))
                    .commit())
        .isInstanceOf(RuntimeException.class);
    assertThat(LAKE.ids("planned")).containsExactly(1L, 2L);
  }

  @Test
  void projectionsAndTheFilesOfTagsGoToo() {
    LAKE.create("shown");
    LAKE.sql(
        "INSERT INTO shown VALUES (1), (" + MARKER + ")",
        "CREATE TAG shown_tag",
        "CREATE POLICY p ON shown USING (id > 0)");
    String user = LAKE.user("reader", "SELECT ON shown");
    Supplier<List<Long>> projected =
        () -> Engine.ids(LAKE.clientOf(user).loadTable(RestLake.named("shown")));
    assertThat(projected.get()).contains(MARKER);
    assertThat(Engine.ids(LAKE.table("shown_tag", "shown"))).contains(MARKER);

    LAKE.sql("PURGE FROM shown WHERE id = " + MARKER);

    assertThat(marked()).isEmpty();
    assertThat(projected.get()).containsExactly(1L);
    assertThat(Engine.ids(LAKE.table("shown_tag", "shown"))).containsExactly(1L);
  }
}
