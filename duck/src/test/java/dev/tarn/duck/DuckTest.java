package dev.tarn.duck;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DuckTest {
  @TempDir Path folder;

  private Duck open() {
    return Duck.confined(DuckOptions.spillingTo(folder.resolve("spill")), List.of(folder));
  }

  @Test
  void aConfinedInstanceReadsNoFileOutsideItsFolders(@TempDir Path elsewhere) throws IOException {
    Files.writeString(folder.resolve("in.csv"), "a\n1\n");
    Path outside = Files.writeString(elsewhere.resolve("out.csv"), "a\n1\n");
    try (Duck duck = open();
        DuckSession session = duck.session()) {
      String read = "SELECT a FROM read_csv(?)";
      assertThat(session.list(read, row -> row.getInt(1), folder + "/in.csv")).containsExactly(1);
      assertThatThrownBy(() -> session.execute(read, outside.toString()))
          .hasFieldOrPropertyWithValue("code", ErrorCode.INSUFFICIENT_PRIVILEGE);
    }
  }

  @Test
  void aTimeZoneBelongsToItsSession() {
    try (Duck duck = open();
        DuckSession india = duck.session();
        DuckSession other = duck.session()) {
      india.setTimeZone(ZoneId.of("Asia/Kolkata"));
      String hour = "SELECT hour(TIMESTAMPTZ '2026-01-01 00:00:00+00') + 7 / 2";
      assertThat(india.list(hour, row -> row.getInt(1))).containsExactly(8);
      assertThat(other.list(hour, row -> row.getInt(1))).containsExactly(3);
    }
  }

  @Test
  void anErrorLateInAStreamIsNotSwallowed() {
    String failure = DuckErrors.raise(ErrorCode.NOT_NULL_VIOLATION, "'row ' || i");
    try (Duck duck = open();
        DuckSession session = duck.session();
        Rows rows =
            session.stream(
                "SELECT CASE WHEN i = 4000000 THEN "
                    + failure
                    + " ELSE i END FROM range(5000000) t(i)")) {
      assertThatThrownBy(
              () -> {
                while (rows.next()) {
                  assertThat(rows.batch().getRowCount()).isPositive();
                }
              })
          .hasMessage("row 4000000")
          .hasFieldOrPropertyWithValue("code", ErrorCode.NOT_NULL_VIOLATION);
    }
  }

  @Test
  void anErrorBeforeTheFirstRowKeepsItsCause() {
    String sql =
        "SELECT sum("
            + DuckErrors.raise(ErrorCode.DIVISION_BY_ZERO, "'the cause'")
            + "::INT) FROM range(3)";
    try (Duck duck = open();
        DuckSession session = duck.session()) {
      assertThatThrownBy(() -> session.stream(sql)).hasMessage("the cause");
      assertThatThrownBy(() -> session.list(sql, row -> 1)).hasMessage("the cause");
      assertThatThrownBy(() -> session.execute(sql)).hasMessage("the cause");
    }
  }

  @Test
  void cancelStopsABlockedFetch() {
    Cancellation cancellation = new Cancellation();
    try (Duck duck = open();
        DuckSession session = duck.session(cancellation);
        Rows rows =
            session.stream(
                "SELECT i FROM range(1000000000000000) t(i) WHERE hash(i) = 1 OR i < 3000000")) {
      assertThat(rows.next()).isTrue();
      CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS)
          .execute(() -> cancellation.cancel(ErrorCode.CANCELED, "stop"));
      assertThatThrownBy(
              () -> {
                while (rows.next()) {
                  assertThat(rows.batch().getRowCount()).isPositive();
                }
              })
          .hasMessage("stop");
    }
  }

  @Test
  void nestedTypesSurviveTheirDuckDbSpelling() {
    SqlType type =
        new SqlType.Struct(
            List.of(
                new Column("a \"b\", (c)[", new SqlType.ArrayOf(new SqlType.Decimal(12, 2))),
                new Column(
                    "m", new SqlType.MapOf(SqlType.Simple.TEXT, SqlType.Simple.TIMESTAMPTZ))));
    try (Duck duck = open();
        DuckSession session = duck.session()) {
      assertThat(session.describe("SELECT NULL::" + DuckTypes.sql(type) + " AS x"))
          .containsExactly(new Column("x", type));
    }
  }
}
