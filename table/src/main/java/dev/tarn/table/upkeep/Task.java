package dev.tarn.table.upkeep;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Run;
import dev.tarn.table.Job;
import dev.tarn.table.Rewriter;
import dev.tarn.table.Warehouse;
import dev.tarn.table.scan.LiveFile;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.io.FileIO;

/** One commit's worth of upkeep on a table. It gives nothing if other commits have overtaken it. */
record Task(Run.Kind kind, Function<Job, Optional<Rewriter.Work>> work) {
  static Task flush(Warehouse warehouse, Target target) {
    return new Task(
        Run.Kind.FLUSH, job -> warehouse.rewriter().flush(target.branch(), target.id(), job));
  }

  static Task rewrite(Warehouse warehouse, Target target, Rewrite rewrite) {
    Set<String> chosen = rewrite.files().stream().map(Candidate::location).collect(toSet());
    // In the table's order, not the policy's, so that rows keep their neighbours.
    List<LiveFile> files =
        target.files().stream().filter(file -> chosen.contains(file.location())).toList();
    return new Task(
        rewrite.kind(),
        job ->
            warehouse
                .rewriter()
                .rewrite(
                    target.branch(), target.table(), files, rewrite.kind() == Run.Kind.SORT, job));
  }

  static Task edit(
      Warehouse warehouse,
      Target target,
      Run.Kind kind,
      BiFunction<TableMetadata, FileIO, TableMetadata> edit) {
    return new Task(
        kind, job -> warehouse.rewriter().editMetadata(target.branch(), target.id(), edit, job));
  }

  boolean rewrites() {
    return kind == Run.Kind.MERGE_FILES || kind == Run.Kind.APPLY_DELETES || kind == Run.Kind.SORT;
  }

  /** Its commit's message. */
  String message() {
    return "Upkeep: " + kind.label().replace('_', ' ');
  }
}
