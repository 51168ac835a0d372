package dev.tarn.files.load;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.tarn.common.Column;
import dev.tarn.common.Quoting;
import dev.tarn.duck.DuckSession;
import dev.tarn.files.PendingFile;
import dev.tarn.files.read.Field;
import dev.tarn.files.read.Part;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** The rows that a plan cannot load. They are kept in a temporary table, which can spill. */
final class BadRows {
  private static final int MALFORMED = -1;

  private final DuckSession session;
  private final Plan plan;

  private BadRows(DuckSession session, Plan plan) {
    this.session = session;
    this.plan = plan;
  }

  /** Searches located parts. Unless {@code all} are wanted, it stops at the first of each. */
  static BadRows find(DuckSession session, Plan plan, boolean all) {
    String sql =
        IntStream.range(0, plan.branches().size())
            .mapToObj(branch -> "(" + search(plan, branch) + (all ? ")" : " LIMIT 1)"))
            .collect(joining(" UNION ALL "));
    return trying(
        session,
        () -> {
          session.execute("CREATE TEMP TABLE bad_rows AS " + sql);
          return new BadRows(session, plan);
        });
  }

  /** Runs queries that have an {@link #outcome} in them. */
  static <T> T trying(DuckSession session, Supplier<T> queries) {
    // try() refuses an expression that calls error(). For the search, error() is therefore hidden
    // by a macro that fails as a cast, so the conversions need no second, lenient version.
    session.execute("CREATE TEMP MACRO error(message) AS CAST(concat('!', message) AS \"NULL\")");
    // The optimizer would evaluate constant and repeated failures outside their try().
    session.execute("PRAGMA disable_optimizer");
    try {
      return queries.get();
    } finally {
      session.execute("PRAGMA enable_optimizer");
      session.execute("DROP MACRO temp.main.error");
    }
  }

  /** 1 if a conversion gives a value, 0 if it gives NULL, and NULL if it fails. */
  static String outcome(String conversion) {
    return "try(CASE WHEN (" + conversion + ") IS NULL THEN 0 ELSE 1 END)";
  }

  private static String search(Plan plan, int index) {
    Plan.Branch branch = plan.branches().get(index);
    StringBuilder slot = new StringBuilder("CASE WHEN problem IS NOT NULL THEN " + MALFORMED);
    StringBuilder value = new StringBuilder("CASE slot WHEN " + MALFORMED + " THEN raw");
    for (int i = 0; i < branch.values().size(); i++) {
      Plan.Value source = branch.values().get(i);

      String outcome = outcome(source.sql());
      int least = source.slot().required() ? 1 : 0;
      slot.append(" WHEN coalesce(" + outcome + ", -1) < " + least + " THEN " + i);
      String cell = "CAST(" + Part.cell(source.field()) + " AS VARCHAR)";
      value.append(" WHEN " + i + " THEN CASE WHEN " + outcome + " IS NULL THEN " + cell + " END");
    }
    List<Field> fields = branch.part().fields();
    List<String> names = Matching.toNewColumns(branch.part());
    String row =
        Part.each(
            fields.size(),
            i -> Quoting.literal(names.get(i)) + ", CAST(" + Part.cell(i) + " AS VARCHAR)");
    return String.format(
        "SELECT %d AS branch, file, position, line, slot, %s END AS value, problem, CAST(json_object(%s) AS VARCHAR) AS cells"
            + " FROM (SELECT *, %s END AS slot FROM %s) WHERE slot IS NOT NULL",
        index, value, row, slot, branch.part().sql());
  }

  long count() {
    return session.list("SELECT count(*) FROM bad_rows", row -> row.getLong(1)).get(0);
  }

  Optional<BadRow> first() {
    return session
        .list("FROM bad_rows ORDER BY branch, file, position LIMIT 1", this::read)
        .stream()
        .findFirst();
  }

  /** All the other rows. */
  List<LoadTarget.Selection> goodRows() {
    return plan.rows(
        branch ->
            "WHERE (file, position) NOT IN (SELECT (file, position) FROM bad_rows WHERE branch = "
                + branch
                + ") ORDER BY file, position");
  }

  /** Writes them as JSON Lines. */
  void writeTo(PendingFile file) {
    JsonFactory json = new JsonFactory().setRootValueSeparator(null);
    try (JsonGenerator out = json.createGenerator(Files.newOutputStream(file.draft()))) {
      session.call(
          connection -> {
            try (PreparedStatement query =
                    connection.prepareStatement("FROM bad_rows ORDER BY branch, file, position");
                ResultSet rows = query.executeQuery()) {
              while (rows.next()) {
                write(read(rows), out);
              }
              return true;
            } catch (IOException failure) {
              throw file.failed(failure);
            }
          });
    } catch (IOException failure) {
      throw file.failed(failure);
    }
  }

  private static void write(BadRow bad, JsonGenerator out) throws IOException {
    out.writeStartObject();
    out.writeStringField("file", bad.file().name());
    out.writeNumberField("line", bad.line());
    out.writeStringField("column", bad.column().map(Column::name).orElse(null));
    out.writeStringField("value", bad.value());
    out.writeStringField("problem", bad.problem());
    out.writeFieldName("row");
    out.writeRawValue(bad.column().isPresent() ? bad.row() : "null");
    out.writeEndObject();
    out.writeRaw('\n');
  }

  private BadRow read(ResultSet row) throws SQLException {
    Plan.Branch branch = plan.branches().get(row.getInt("branch"));
    Part part = branch.part();
    int slot = row.getInt("slot");
    Optional<Column> column =
        slot == MALFORMED
            ? Optional.empty()
            : Optional.of(branch.values().get(slot).slot().column());
    String value = row.getString("value");
    return new BadRow(
        part.files().get(row.getInt("file")),
        part.layout().unit(),
        row.getLong("line"),
        column,
        value,
        column.isPresent() ? BadRow.misfit(column.get(), value) : row.getString("problem"),
        row.getString("cells"));
  }
}
