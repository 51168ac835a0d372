package dev.tarn.catalog.pipeline;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.store.Step;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** What the metadata database holds of pipelines at work. */
public final class PipelineStore {

  private final Database database;
  private final Sql sql;

  public PipelineStore(Database database) {
    this.database = database;
    this.sql = database.reader();
  }

  /** For the records of one kind of pipeline. */
  public Database database() {
    return database;
  }

  /** What {@link Progress} has stored, as of now. */
  public Map<String, String> state(PipelineId pipeline) {
    return state(sql, pipeline);
  }

  static Map<String, String> state(Sql sql, PipelineId pipeline) {
    return sql
        .list(
            "SELECT name, value FROM pipeline_state WHERE pipeline_id = ?",
            row -> Map.entry(row.getString(1), row.getString(2)),
            pipeline.value())
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Takes a step that has no data, and so needs no commit. */
  public void advance(Progress step, List<Attachment> fences) {
    write(Stream.concat(fences.stream(), Stream.of(step)).toList(), step::write);
  }

  /** Writes in one transaction, or throws what the first fence objects. */
  public void write(List<Attachment> fences, Consumer<Sql> work) {
    database.write(
        transaction -> {
          for (Attachment fence : fences) {
            if (fence.check(transaction).orElse(null) instanceof Conflict.Aborted aborted) {
              throw aborted.cause();
            }
          }
          work.accept(transaction);
          return true;
        });
  }

  /** The setbacks of the present revisions. */
  public Map<PipelineId, Setback> setbacks() {
    return sql
        .list(
            "SELECT f.pipeline_id, f.revision, since, retry_at, sqlstate, cause, remedy FROM pipeline_faults f JOIN pipelines p ON p.id = f.pipeline_id AND p.revision = f.revision",
            row ->
                Map.entry(
                    new PipelineId(row.getLong(1)),
                    new Setback(
                        row.getLong(2),
                        Sql.instant(row.getLong(3)),
                        Sql.optionalLong(row, "retry_at").stream()
                            .mapToObj(Sql::instant)
                            .findFirst(),
                        row.getString(5),
                        row.getString(6),
                        Optional.ofNullable(row.getString(7)))))
        .stream()
        .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  /** Records a setback, or that there is none any more. */
  public void report(PipelineId pipeline, Optional<Setback> setback, List<Attachment> fences) {
    write(
        fences,
        transaction -> {
          transaction.defer("DELETE FROM pipeline_faults WHERE pipeline_id = ?", pipeline.value());
          setback.ifPresent(
              fault ->
                  transaction.append(
                      "pipeline_faults",
                      pipeline.value(),
                      fault.revision(),
                      Sql.micros(fault.since()),
                      fault.retryAt().map(Sql::micros).orElse(null),
                      fault.sqlState(),
                      Step.storableError(fault.cause()),
                      fault.remedy().map(Step::storableError).orElse(null)));
        });
  }

  /** Has the pipeline take its next step now, on whichever node it runs. */
  public void call(PipelineId pipeline) {
    write(List.of(), transaction -> call(transaction, pipeline));
  }

  /** As {@link #call(PipelineId)}, within the transaction that gives it something to do. */
  public static void call(Sql transaction, PipelineId pipeline) {
    transaction.defer(
        "INSERT INTO pipeline_calls SELECT id FROM pipelines WHERE id = ? ON CONFLICT DO NOTHING",
        pipeline.value());
  }

  /** Returns those of the pipelines that have been called, and forgets their calls. */
  public List<PipelineId> answerCalls(Set<PipelineId> pipelines) {
    List<PipelineId> called =
        sql
            .list("SELECT pipeline_id FROM pipeline_calls", row -> new PipelineId(row.getLong(1)))
            .stream()
            .filter(pipelines::contains)
            .toList();
    if (!called.isEmpty()) {
      write(
          List.of(),
          transaction ->
              called.forEach(
                  id ->
                      transaction.defer(
                          "DELETE FROM pipeline_calls WHERE pipeline_id = ?", id.value())));
    }
    return called;
  }
}
