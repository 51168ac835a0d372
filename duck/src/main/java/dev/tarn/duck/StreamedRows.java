package dev.tarn.duck;

import dev.tarn.common.Column;
import java.io.IOException;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.duckdb.DuckDBResultSet;

/** A running query's result. It goes through Arrow, as the driver's chunks swallow late errors. */
final class StreamedRows implements Rows {
  private static final int BATCH_ROWS = 8192;

  private final DuckSession session;
  private final PreparedStatement statement;
  private final List<Column> columns;
  private final ArrowReader reader;

  private StreamedRows(DuckSession session, PreparedStatement statement) throws SQLException {
    this.session = session;
    this.statement = statement;
    DuckDBResultSet result = (DuckDBResultSet) statement.executeQuery();
    this.columns = DuckTypes.columnsOf(result.getMetaData());
    this.reader = (ArrowReader) result.arrowExportStream(Duck.allocator(), BATCH_ROWS);
  }

  static Rows start(DuckSession session, PreparedStatement statement) throws SQLException {
    try {
      return new StreamedRows(session, statement);
    } catch (SQLException | RuntimeException failure) {
      statement.close();
      throw failure;
    }
  }

  @Override
  public List<Column> columns() {
    return columns;
  }

  @Override
  public boolean next() {
    return session.call(
        unused -> {
          try {
            return reader.loadNextBatch();
          } catch (IOException failure) {
            throw session.explained(failure);
          }
        });
  }

  @Override
  public VectorSchemaRoot batch() {
    try {
      return reader.getVectorSchemaRoot();
    } catch (IOException failure) {
      throw DuckErrors.translate(failure);
    }
  }

  @Override
  public void close() {
    try (statement) {
      reader.close();
    } catch (IOException | SQLException failure) {
      throw DuckErrors.translate(failure);
    }
  }
}
