package dev.tarn.pipeline.mirror.mysql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.tarn.testing.Mysql;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class MariaDbSourceTest extends MirrorContract {
  @Override
  Mysql start(Path folder) throws Exception {
    return Mysql.startMariaDb();
  }

  @Test
  void whatOnlyMariaDbHasIsRefusedByName() throws Exception {
    run(
        "CREATE TABLE a (n int) WITH SYSTEM VERSIONING; CREATE TABLE b (body text COMPRESSED); SET GLOBAL mysql56_temporal_format = OFF; CREATE TABLE c (at datetime(3)); SET GLOBAL mysql56_temporal_format = ON");
    MysqlSource source = source("shop");
    assertThat(source.tables(database, List.of()))
        .map(table -> catchThrowable(() -> source.requireFit(table, false)).getMessage())
        .satisfiesExactly(
            message -> assertThat(message).contains("system-versioned"),
            message -> assertThat(message).contains("COMPRESSED"),
            message -> assertThat(message).contains("old format"));
  }

  @Test
  void aCompressedEventHalts() throws Exception {
    run("CREATE TABLE t (body text)");
    Replica replica = replica();
    run(
        "SET GLOBAL log_bin_compress = ON; INSERT INTO t VALUES (repeat('x', 1000)); SET GLOBAL log_bin_compress = OFF");
    assertHalts(replica, "compressed");
  }

  @Test
  void tlsThatIsRequiredIsNotGivenUp() {
    assertThatThrownBy(() -> createCatalog("plain", "tarn", ", sslmode = 'require'"))
        .hasMessageContaining("could not connect");
  }
}
