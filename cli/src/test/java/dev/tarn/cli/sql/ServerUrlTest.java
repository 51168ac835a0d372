package dev.tarn.cli.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerUrlTest {
  @Test
  void escapesAreResolvedAndAPlusStaysAPlus() {
    ServerUrl url =
        ServerUrl.parse("postgres://an%40a:p+%2F:w@[::1]:7/lake/etl?sslmode=disable", Map.of());
    assertThat(url.properties())
        .isEqualTo(Map.of("user", "an@a", "password", "p+/:w", "sslmode", "disable"));
    assertThat(url.jdbcUrl(Optional.empty())).isEqualTo("jdbc:postgresql://[::1]:7/lake%2Fetl");
    assertThat(url.jdbcUrl(Optional.of("fix"))).isEqualTo("jdbc:postgresql://[::1]:7/lake%2Ffix");
  }

  @Test
  void thePortAndTheDatabaseAreTarnsUnlessGiven() {
    assertThat(ServerUrl.parse("postgresql://localhost", Map.of()).jdbcUrl(Optional.empty()))
        .isEqualTo("jdbc:postgresql://localhost:5433/lake");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "localhost:5433",
        "http://localhost",
        "postgresql:///lake",
        "postgresql://localhost:99999",
        "postgresql://a:%zz@localhost"
      })
  void otherFormsAreRefused(String text) {
    assertThatThrownBy(() -> ServerUrl.parse(text, Map.of()))
        .hasMessageStartingWith("invalid PostgreSQL URL");
  }
}
