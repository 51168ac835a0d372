package dev.tarn.server.iceberg;

import static dev.tarn.server.iceberg.RestLake.named;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.engine.Lake;
import dev.tarn.engine.LakeOptions;
import dev.tarn.table.scan.FileName;
import dev.tarn.table.storage.Storage;
import dev.tarn.testing.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clean-up and the files, folders and commits of other engines. */
class CleanupTest {
  private static final String EXPIRE_ALL = "VACUUM RETAIN '0 seconds'";
  private static final FileTime LONG_AGO = FileTime.from(Instant.parse("2020-01-01T00:00:00Z"));

  @RegisterExtension static final RestLake LAKE = new RestLake(false);

  private static Table create(String name) {
    return LAKE.client().createTable(named(name), Engine.SCHEMA);
  }

  private static Path path(String location) {
    return LocalFiles.path(location);
  }

  private static List<Path> filesIn(String folder) throws IOException {
    if (!Files.exists(path(folder))) {
      return List.of();
    }
    try (Stream<Path> paths = Files.walk(path(folder))) {
      return paths.filter(Files::isRegularFile).toList();
    }
  }

  private static void age(String folder) throws IOException {
    for (Path file : filesIn(folder)) {
      Files.setLastModifiedTime(file, LONG_AGO);
    }
  }

  private static String metadataOf(Table table) {
    return ((HasTableOperations) table).operations().current().metadataFileLocation();
  }

  /** The first run trims snapshots by a commit, which the other node's lease must pass too. */
  private static void vacuum() {
    LAKE.sql(EXPIRE_ALL);
    LAKE.renewLeases();
    LAKE.sql(EXPIRE_ALL);
  }

  @Test
  void aLiveFileIsKnownUnderEverySpellingOfItsPath() throws IOException {
    Table table = create("spelled");
    Path folder = path(table.location());
    Path link = Files.createSymbolicLink(LAKE.folder().resolve("link"), folder);
    List<String> spellings =
        List.of(
            folder + "/data",
            "file:" + folder + "/data",
            "file://" + folder + "//data/.",
            link + "/data");
    List<DataFile> files = new ArrayList<>();
    for (String spelling : spellings) {
      for (String name : List.of(UUID.randomUUID().toString(), "part-" + files.size())) {
        files.add(Engine.writeAt(table, spelling + "/" + name + ".parquet", files.size()));
        table.newFastAppend().appendFile(files.get(files.size() - 1)).commit();
      }
    }
    age(table.location());
    vacuum();
    assertThat(LAKE.sql("SELECT count(*) FROM spelled WHERE id >= 0")).containsExactly("8");
    assertThat(files).allMatch(file -> Files.exists(path(file.location())));

    LAKE.sql("DROP TABLE spelled");
    vacuum();
    assertThat(folder).doesNotExist();
    Files.delete(link);
  }

  @Test
  void statisticsAndDeletionVectorsAreLive() throws IOException {
    LAKE.sql(
        "CREATE TABLE puffin WITH (format_version = 3, tail_rows = 0) AS SELECT i::bigint AS id FROM generate_series(1, 3) g(i)",
        "DELETE FROM puffin WHERE id = 2");
    Table table = LAKE.table("puffin");
    String statistics = table.location() + "/metadata/" + UUID.randomUUID() + ".stats";
    Files.writeString(path(statistics), "statistics");
    table
        .updateStatistics()
        .setStatistics(
            new GenericStatisticsFile(
                table.currentSnapshot().snapshotId(), statistics, 10, 4, List.of()))
        .commit();
    age(table.location());
    vacuum();
    assertThat(path(statistics)).exists();
    assertThat(Engine.ids(LAKE.table("puffin"))).containsExactly(1L, 3L);

    LAKE.sql("INSERT INTO puffin VALUES (4)");
    vacuum();
    assertThat(path(statistics)).as("the statistics of an expired snapshot").doesNotExist();
  }

  @Test
  void metadataThatIsOnlyServedIsLive() throws IOException {
    LAKE.sql(
        "CREATE TABLE served (id bigint)",
        "INSERT INTO served VALUES (1)",
        "CREATE TAG with_tail",
        "CREATE BRANCH wider",
        "USE BRANCH wider",
        "ALTER TABLE served ADD COLUMN more int",
        "USE BRANCH main");
    Table head = LAKE.table("served");
    Table tagged = LAKE.client("warehouse=lake/with_tail").loadTable(named("served"));
    age(head.location());
    vacuum();
    assertThat(path(metadataOf(head))).exists();
    assertThat(path(metadataOf(tagged))).exists();
    assertThat(Engine.ids(tagged)).containsExactly(1L);
    assertThat(LAKE.problems()).isEmpty();

    LAKE.sql("DROP TAG with_tail", "DROP BRANCH wider", "DROP TABLE served");
    vacuum();
    assertThat(filesIn(head.location())).isEmpty();
  }

  @Test
  void aFileThatTwoTablesShareLivesForEither() throws IOException {
    Table original = create("original");
    Engine.append(original, 1, 2);
    LAKE.client().registerTable(named("twin"), metadataOf(original));
    LAKE.sql("DROP TABLE original");
    age(original.location());
    LAKE.sql("VACUUM original RETAIN '0 seconds'");
    vacuum();
    assertThat(Engine.ids(LAKE.table("twin"))).containsExactly(1L, 2L);
    LAKE.sql("DROP TABLE twin");
    vacuum();
    assertThat(filesIn(original.location())).isEmpty();
  }

  @Test
  void aVersionWhoseFilesAreGoneCannotBeRegistered() throws IOException {
    Table table = create("copied");
    Engine.append(table, 1);
    Path copy = Files.copy(path(metadataOf(table)), LAKE.folder().resolve("copy.metadata.json"));
    Path list = path(table.currentSnapshot().manifestListLocation());
    Path manifest = path(table.currentSnapshot().allManifests(table.io()).get(0).path());
    Map<Path, byte[]> kept =
        Map.of(list, Files.readAllBytes(list), manifest, Files.readAllBytes(manifest));
    LAKE.sql("DROP TABLE copied");
    vacuum();
    for (Map.Entry<Path, byte[]> file : kept.entrySet()) {
      Files.createDirectories(file.getKey().getParent());
      Files.write(file.getKey(), file.getValue());
    }
    assertThatThrownBy(() -> LAKE.client().registerTable(named("copied"), copy.toString()))
        .hasMessageContaining(".parquet, which does not exist");
  }

  @Test
  void aTableThatIsUnregisteredLeavesWithItsFiles() throws IOException {
    Table table = create("leaving");
    Engine.append(table, 1);
    LAKE.post(RestLake.TABLES + "/leaving/unregister", "").is(200);
    Engine.write(table, 2);
    age(table.location());
    List<Path> files = filesIn(table.location());
    vacuum();
    assertThat(filesIn(table.location())).containsExactlyInAnyOrderElementsOf(files);
  }

  @Test
  void aTableThatIsUnregisteredTakesTheFilesOfItsEarlierLocationToo() {
    Table table = create("wandering");
    DataFile early = Engine.write(table, 1);
    table.newFastAppend().appendFile(early).commit();
    table.updateLocation().setLocation(table.location() + "/later").commit();
    LAKE.post(RestLake.TABLES + "/wandering/unregister", "").is(200);
    vacuum();
    assertThat(path(early.location())).exists();
  }

  @Test
  void inAGivenFolderOnlyThisLakesOwnFilesAreOrphans() throws Exception {
    String given = LAKE.folder().resolve("twice").toString();
    LAKE.client().buildTable(named("twice"), Engine.SCHEMA).withLocation(given).create();
    LAKE.sql("INSERT INTO twice (id) VALUES (1)", "FLUSH twice");
    Path live = path(LAKE.sql("SELECT path FROM sys.files WHERE table_name = 'twice'").get(0));
    // As a crash would leave it: this lake's UUID, in a name that no commit has.
    Files.copy(live, Path.of(live.toString().replace(".crc-", "-lost.crc-")));
    Path anothers;
    try (Lake other = Lake.open(LakeOptions.in(LAKE.folder().resolve("other")))) {
      String uuid = other.resources().warehouse().storage().newUuid();
      anothers = Files.copy(live, live.resolveSibling(FileName.FOREIGN.of(live, uuid)));
    }
    age(given);
    vacuum();
    assertThat(filesIn(given + "/data")).containsExactlyInAnyOrder(live, anothers);
  }

  @Test
  void aGivenFolderNeedNotBeReachableOnceItsTableIsGone() throws IOException {
    Path disk = LAKE.folder().resolve("disk");
    Engine.append(
        LAKE.client()
            .buildTable(named("unplugged"), Engine.SCHEMA)
            .withLocation(disk + "/t")
            .create(),
        1);
    LAKE.sql("DROP TABLE unplugged");
    vacuum();
    Storage.discardFolder(disk);
    Files.createSymbolicLink(disk, LAKE.folder().resolve("nowhere"));
    LAKE.sql("CREATE TABLE next AS SELECT 1 AS id");
    String folder = LAKE.table("next").location();
    LAKE.sql("DROP TABLE next");
    vacuum();
    assertThat(filesIn(folder)).isEmpty();
  }

  @Test
  void registeringAnOlderVersionKeepsTodaysRetention() {
    String old = metadataOf(create("lasting"));
    LAKE.sql("ALTER TABLE lasting SET (retention = '1 year')");
    LAKE.post(
            "v1/main/namespaces/public/register",
            "{\"name\": \"lasting\", \"overwrite\": true, \"metadata-location\": \"" + old + "\"}")
        .is(200);
    assertThat(LAKE.table("lasting").properties()).containsEntry("tarn.retention", "1 year");
  }

  @Test
  void aGivenFolderLosesOnlyWhatWasCommittedAndARegisteredOneNothing() throws IOException {
    String given = LAKE.folder().resolve("given").toString();
    Table table =
        LAKE.client().buildTable(named("given"), Engine.SCHEMA).withLocation(given).create();
    Engine.append(table, 1);
    Path earlier = path(Engine.write(table, 2).location());

    String borrowed = given + "/borrowed";
    TableMetadata foreign =
        TableMetadata.newTableMetadata(
            Engine.SCHEMA, PartitionSpec.unpartitioned(), borrowed, Map.of());
    String file = borrowed + "/metadata/00000-" + UUID.randomUUID() + ".metadata.json";
    TableMetadataParser.write(foreign, table.io().newOutputFile(file));
    Engine.append(LAKE.client().registerTable(named("borrowed"), file), 3);
    List<Path> others = new ArrayList<>(filesIn(borrowed));
    others.add(earlier);

    LAKE.sql("DROP TABLE given, borrowed");
    age(given);
    vacuum();
    assertThat(filesIn(given)).containsExactlyInAnyOrderElementsOf(others);
  }

  @Test
  void aStagedCreateKeepsItsFolder() throws IOException {
    org.apache.iceberg.Transaction staged =
        LAKE.client().buildTable(named("staged"), Engine.SCHEMA).createTransaction();
    Engine.append(staged.table(), 1);
    List<Path> files = filesIn(staged.table().location());
    age(staged.table().location());
    vacuum();
    assertThat(files).isNotEmpty().allMatch(Files::exists);
    assertThatThrownBy(staged::commitTransaction).hasMessageContaining("has expired");
  }

  @Test
  void aCommitRefusesAFileThatIsOlderThanTheGracePeriod() throws IOException {
    Table table = create("late");
    DataFile late = Engine.write(table, 1);
    String request = Engine.appendRequest(table, late);
    Files.setLastModifiedTime(path(late.location()), LONG_AGO);
    LAKE.post(RestLake.TABLES + "/late", request).fails(400, "BadRequestException", "has expired");

    byte[] content = Files.readAllBytes(path(late.location()));
    LAKE.sql("VACUUM late");
    assertThat(path(late.location())).doesNotExist();
    // As if the commit had looked at the file just before it went.
    Files.write(path(late.location()), content);
    LAKE.post(RestLake.TABLES + "/late", request)
        .fails(400, "BadRequestException", "clean-up has taken");
    assertThat(Engine.ids(LAKE.table("late"))).isEmpty();
  }

  @Test
  void anOldFileThatWasCommittedMayBeAddedAgain() throws IOException {
    Table table = create("picked");
    Engine.append(table, 1);
    table.newFastAppend().appendFile(Engine.write(table, 2)).stageOnly().commit();
    long staged =
        StreamSupport.stream(table.snapshots().spliterator(), false)
            .mapToLong(Snapshot::snapshotId)
            .filter(id -> id != table.currentSnapshot().snapshotId())
            .findAny()
            .orElseThrow();
    Engine.append(table, 3);
    age(table.location());
    LAKE.sql("VACUUM picked");
    table.manageSnapshots().cherrypick(staged).commit();
    assertThat(Engine.ids(table)).containsExactly(1L, 2L, 3L);
  }
}
