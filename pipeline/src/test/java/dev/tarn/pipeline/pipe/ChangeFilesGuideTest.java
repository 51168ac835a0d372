package dev.tarn.pipeline.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.pipeline.TestLake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Plays the last section of docs/pipes.md, with a folder in place of its bucket. */
class ChangeFilesGuideTest {
  @TempDir Path folder;

  private static String block(String language) throws IOException {
    String page = Files.readString(Path.of("..", "docs", "pipes.md"));
    return Pattern.compile("(?s)```" + language + "\n(.*?)```")
        .matcher(page.substring(page.indexOf("## Change files")))
        .results()
        .findFirst()
        .orElseThrow()
        .group(1);
  }

  @Test
  void changeFilesBecomeASilverTable() throws Exception {
    Path in = Files.createDirectories(folder.resolve("landing/contracts"));
    try (TestLake lake = TestLake.running(folder.resolve("lake"))) {
      lake.run(block("sql").replace("s3://", folder + "/"));
      Files.writeString(in.resolve("2.jsonl"), block("json"));
      lake.await("SELECT * FROM silver.contracts", "1|signed");

      // Repeats, an update from before the delete, and a field that the source has gained.
      Files.writeString(
          in.resolve("1.jsonl"),
          block("json")
              + """
          {"op": "u", "source": {"lsn": 4}, "after": {"id": 2, "title": "late"}}
          {"op": "c", "source": {"lsn": 6}, "after": {"id": 3, "title": "nda", "pages": 3}, "ts_ms": 1}
          """);
      lake.await("SELECT * FROM silver.contracts ORDER BY id", "1|signed", "3|nda");
      assertThat(
              lake.value(
                  "SELECT count(*), count(DISTINCT _file), sum(after.pages) FROM bronze.contracts"))
          .isEqualTo("10|2|3");
    }
  }
}
