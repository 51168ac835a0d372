package dev.tarn.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class ScriptReaderTest {
  @Test
  void aPassageEndsOnlyAtASemicolonOutsideQuotesAndComments() throws IOException {
    ScriptReader reader = reader("SELECT 'a;\nb', -- c;\n1; -- done\r\nSELECT 2".getBytes(UTF_8));
    assertThat(reader.next())
        .contains(new Passage("SELECT 'a;\nb', -- c;\n1; -- done\r\n", Optional.of("s.sql"), 1));
    assertThat(reader.next()).contains(new Passage("SELECT 2", Optional.of("s.sql"), 4));
    assertThat(reader.next()).isEmpty();
  }

  @Test
  void theDataOfACopyIsNotTakenForSql() throws IOException {
    ScriptReader reader =
        reader("COPY t FROM STDIN;\nit's;\n\\.x\n\\.\r\nSELECT 1;\n".getBytes(UTF_8));
    assertThat(reader.next().orElseThrow().text()).isEqualTo("COPY t FROM STDIN;\n");
    assertThat(reader.copyData()).hasBinaryContent("it's;\n\\.x\n".getBytes(UTF_8));
    assertThat(reader.next()).contains(new Passage("SELECT 1;\n", Optional.of("s.sql"), 5));
  }

  @Test
  void aScriptInAnotherEncodingIsRefusedRatherThanMangled() {
    ScriptReader reader = reader("SELECT\n'café';".getBytes(StandardCharsets.ISO_8859_1));
    assertThatThrownBy(reader::next).hasMessage("line 2 of s.sql is not UTF-8");
  }

  private static ScriptReader reader(byte[] script) {
    return new ScriptReader(new ByteArrayInputStream(script), "s.sql");
  }
}
