package dev.tarn.pipeline.mirror.mysql;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.testing.Mysql;
import dev.tarn.testing.TestCertificate;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;

class TlsTest extends SourceFixture {
  private String own;
  private String other;

  @Override
  Mysql start(Path folder) throws Exception {
    TestCertificate certificate = TestCertificate.ec(folder, "own");
    own = Files.readString(certificate.file());
    other = Files.readString(TestCertificate.ec(folder, "other").file());
    return Mysql.startMariaDb("--ssl-cert=" + certificate.file(), "--ssl-key=" + certificate.key());
  }

  @Test
  void theCopyAndTheLogAreBothEncrypted() throws Exception {
    server.newUser("careful", "SELECT, REPLICATION SLAVE, REPLICATION CLIENT");
    run("ALTER USER careful REQUIRE SSL; CREATE TABLE t (n int)");
    createCatalog("preferring", "careful", "");
    createCatalog("verifying", "careful", ", ssl_ca = '" + other + own + "'");
    for (String catalog : List.of("preferring", "verifying")) {
      Replica replica = replica(catalog);
      run("INSERT INTO t VALUES (1)");
      replica.catchUp();
    }
    for (String options :
        List.of("sslmode = 'disable'", "sslmode = 'verify-full'", "ssl_ca = '" + other + "'")) {
      assertThatThrownBy(() -> createCatalog("bad", "careful", ", " + options))
          .hasMessageContaining("could not connect");
    }
  }
}
