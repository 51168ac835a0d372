package dev.tarn.table.storage;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.azure.storage.blob.BlobServiceClientBuilder;
import com.azure.storage.common.StorageSharedKeyCredential;
import dev.tarn.testing.Postgres;
import dev.tarn.testing.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Base64;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Against Azurite, which lacks Data Lake's listing. */
@Tag("long")
class AzureStoreTest extends StoreContract {
  private static final String ACCOUNT = "tarn";
  private static final String HOST = ACCOUNT + ".dfs.invalid";
  private static final String KEY = Base64.getEncoder().encodeToString(random(32));
  private static Process azurite;
  private static String endpoint;

  @BeforeAll
  static void startAzurite() throws IOException {
    Path program = Programs.require("azurite-blob", "Install the npm package azurite.");
    int port = Postgres.freePort();
    ProcessBuilder builder =
        new ProcessBuilder(
            program.toString(),
            "--blobHost",
            "127.0.0.1",
            "--blobPort",
            "" + port,
            "--inMemoryPersistence",
            "--disableTelemetry",
            "--skipApiVersionCheck",
            "--silent");
    builder.environment().put("AZURITE_ACCOUNTS", ACCOUNT + ":" + KEY);
    azurite = builder.redirectErrorStream(true).start();
    assertThat(
            azurite
                .inputReader(UTF_8)
                .lines()
                .anyMatch(line -> line.contains("successfully listens")))
        .as("Azurite started")
        .isTrue();
    endpoint = "http://127.0.0.1:" + port + "/" + ACCOUNT;
  }

  @AfterAll
  static void stopAzurite() {
    if (azurite != null) {
      azurite.destroyForcibly();
    }
  }

  @Override
  String newRoot() {
    String container = UUID.randomUUID().toString();
    new BlobServiceClientBuilder()
        .endpoint(endpoint)
        .credential(new StorageSharedKeyCredential(ACCOUNT, KEY))
        .buildClient()
        .createBlobContainer(container);
    return "abfss://" + container + "@" + HOST + "/lake";
  }

  @Override
  Map<String, String> properties() {
    return Map.of(
        "adls.connection-string." + HOST,
        endpoint,
        "adls.auth.shared-key.account.name",
        ACCOUNT,
        "adls.auth.shared-key.account.key",
        KEY);
  }
}
