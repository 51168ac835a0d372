package dev.tarn.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RotateKeyCommandTest {
  @TempDir private Path folder;

  @Test
  void theLakeOpensWithTheNewKey() throws Exception {
    Tarn tarn = Tarn.in(folder);
    tarn.run("sql", "-c", "CREATE SECRET pw AS 'hunter2'").ok();
    Path file = folder.resolve("lake/master.key");
    String former = Files.readString(file);

    String said = tarn.run("rotate-key").ok();

    String key = Files.readString(file);
    assertThat(key).isNotEqualTo(former);
    assertThat(said).contains("master.key", ".old").doesNotContain(key.strip(), former.strip());
    tarn.run("sql", "-c", "ALTER SECRET pw AS 'hunter3'").ok();
  }
}
