package dev.tarn.engine.compute;

import static java.util.stream.Collectors.toMap;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Feed;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.engine.query.Query;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Shows a job the streams that its SQL may name, each as a table with the unread changes. */
final class StreamCopies {
  private final Context context;
  private final SparkJob job;
  private final Map<Entry, Feed> copies = new HashMap<>();

  /** A name is a word of the SQL, in the default schema or in that of the word before it. */
  StreamCopies(Context context, SparkJob job, SparkText text, String defaultSchema) {
    this.context = context;
    this.job = job;
    List<String> words = text.names();
    Set<List<String>> names = new LinkedHashSet<>();
    for (int i = 0; i < words.size(); i++) {
      names.add(List.of(defaultSchema, words.get(i)));
      names.add(List.of(words.get(Math.max(0, i - 1)), words.get(i)));
    }
    names.forEach(name -> copyIfStream(name.get(0), name.get(1)));
  }

  private void copyIfStream(String schemaName, String name) {
    Optional<ObjectId> schema =
        context.names().findSchema(schemaName).filter(context.rights()::mayUse);
    Optional<Feed> feed =
        schema.flatMap(id -> context.system().feeds().find(context.rules(), id, name));
    if (feed.isEmpty()) {
      return;
    }
    try (Pipeline pipeline = new Pipeline(context)) {
      Query query = pipeline.bind(Fragment.of("SELECT * FROM").name(schemaName, name).tokens());
      List<Column> columns = query.storableColumns();
      job.prepare(
          branch -> {
            Table table = branch.createTable(schema.orElseThrow(), name, columns, Map.of());
            branch.write(
                table,
                pipeline.session(),
                pipeline.prepare(query, columns.stream().map(Column::name).toList()),
                Transaction.Write.PLAIN);
            copies.put(table.entry(), feed.get());
          });
    }
  }

  /** For each copy, the table whose changes it holds. */
  Map<ObjectId, Entry> sources() {
    return copies.entrySet().stream()
        .collect(toMap(copy -> copy.getKey().id(), copy -> copy.getValue().open(context).table()));
  }

  /** Takes the copies off the job's branch. */
  void remove() {
    job.prepare(
        branch ->
            copies.keySet().stream()
                .flatMap(copy -> branch.namespace().live(copy.id()).stream())
                .forEach(copy -> branch.update(copy.withDropped(true))));
  }

  /** Has the statement's transaction consume the streams that the job has loaded. */
  void consume() {
    Set<ObjectId> loaded = job.reads().loaded();
    copies.forEach(
        (copy, feed) -> {
          if (loaded.contains(copy.id())) {
            feed.consume(context);
          }
        });
  }
}
