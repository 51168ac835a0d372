package dev.tarn.files.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.common.Column;
import dev.tarn.common.Formulas;
import dev.tarn.common.SqlType;
import dev.tarn.dialect.value.ByteSink;
import dev.tarn.dialect.value.Codec;
import dev.tarn.files.PostgresFormat;
import dev.tarn.files.PostgresFormat.Form;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.ValueVector;

/** PostgreSQL's text and CSV forms, in UTF-8. */
final class DelimitedWriter implements RowWriter {
  private static final String CONTROLS = "\b\f\n\r\t\013";
  private static final String CONTROL_LETTERS = "bfnrtv";

  private final PostgresFormat format;
  private final List<Column> columns;
  private final List<Codec> codecs;
  private final List<Boolean> alwaysQuoted;
  private final boolean spellsBooleans;
  private final boolean guardsFormulas;
  private final ByteSink value = new ByteSink();
  private final byte[] nullText;

  /** For a {@code sheet} it writes {@code true}, which other programs know, for {@code t}. */
  DelimitedWriter(
      PostgresFormat format,
      List<Column> columns,
      List<Codec> codecs,
      Optional<ExportFormat.Sheet> sheet) {
    this.format = format;
    this.columns = columns;
    this.codecs = codecs;
    this.alwaysQuoted = PostgresFormat.marks(format.forceQuote(), columns);
    this.spellsBooleans = sheet.isPresent();
    this.guardsFormulas = sheet.filter(ExportFormat.Sheet::guardsFormulas).isPresent();
    this.nullText = format.nullText().getBytes(UTF_8);
  }

  @Override
  public void begin(ByteSink out) {
    if (format.header() == PostgresFormat.Header.ABSENT) {
      return;
    }
    for (int i = 0; i < columns.size(); i++) {
      value.clear();
      value.putUtf8(
          guardsFormulas ? Formulas.guarded(columns.get(i).name()) : columns.get(i).name());
      putValue(false, out);
      out.put(i + 1 < columns.size() ? format.delimiter() : '\n');
    }
  }

  @Override
  public void row(List<? extends ValueVector> vectors, int row, ByteSink out) {
    for (int i = 0; i < columns.size(); i++) {
      value.clear();
      if (vectors.get(i).isNull(row)) {
        out.put(nullText, 0, nullText.length);
      } else {
        if (spellsBooleans && columns.get(i).type() == SqlType.Simple.BOOLEAN) {
          codecs.get(i).jsonOrNull(vectors.get(i), row, value);
        } else {
          codecs.get(i).text(vectors.get(i), row, value);
        }
        if (guardsFormulas) {
          guardFormula(columns.get(i).type());
        }
        putValue(alwaysQuoted.get(i), out);
      }
      out.put(i + 1 < columns.size() ? format.delimiter() : '\n');
    }
  }

  @Override
  public void end(ByteSink out) {
    // These forms end with their last row.
  }

  private void guardFormula(SqlType type) {
    boolean text =
        type == SqlType.Simple.TEXT
            || type instanceof SqlType.Varchar
            || type instanceof SqlType.Other;
    if (text && value.size() > 0 && Formulas.canBeginWith(value.at(0))) {
      String guarded = Formulas.guarded(value.toString());
      value.clear();
      value.putUtf8(guarded);
    }
  }

  private void putValue(boolean forceQuote, ByteSink out) {
    if (format.form() == Form.TEXT) {
      putEscaped(out);
    } else if (forceQuote || needsQuotes()) {
      putQuoted(out);
    } else {
      out.put(value);
    }
  }

  private void putEscaped(ByteSink out) {
    for (int i = 0; i < value.size(); i++) {
      byte next = value.at(i);
      int control = next < ' ' ? CONTROLS.indexOf(next) : -1;
      if (control >= 0 || next == '\\' || next == format.delimiter()) {
        out.put('\\');
      }
      out.put(control >= 0 ? CONTROL_LETTERS.charAt(control) : next);
    }
  }

  private boolean needsQuotes() {
    for (int i = 0; i < value.size(); i++) {
      byte next = value.at(i);
      if (next == format.delimiter() || next == format.quote() || next == '\n' || next == '\r') {
        return true;
      }
    }
    boolean looksNull =
        value.size() == nullText.length && Arrays.equals(value.toByteArray(), nullText);
    boolean looksLikeTheEnd =
        columns.size() == 1 && value.size() == 2 && value.toString().equals("\\.");
    return looksNull || looksLikeTheEnd;
  }

  private void putQuoted(ByteSink out) {
    out.put(format.quote());
    for (int i = 0; i < value.size(); i++) {
      byte next = value.at(i);
      if (next == format.quote() || next == format.escape()) {
        out.put(format.escape());
      }
      out.put(next);
    }
    out.put(format.quote());
  }
}
