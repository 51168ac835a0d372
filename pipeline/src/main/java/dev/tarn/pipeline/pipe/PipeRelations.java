package dev.tarn.pipeline.pipe;

import static dev.tarn.common.SqlType.Simple.BIGINT;
import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;
import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.pipeline.PipeFile;
import dev.tarn.catalog.pipeline.PipeFiles;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.common.Quoting;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.define.Standing;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** {@code sys.pipes} and {@code sys.pipe_files}, which show a pipe only to those who own it. */
final class PipeRelations {
  private static final int PAGE = 2000;

  private record Pipe(Standing standing, PipeSpec spec, PipeFiles files) {
    String name() {
      return standing.pipeline().name();
    }
  }

  private record Row(Pipe pipe, PipeFile file) {}

  /** Some files of the first of the pipes. The others are still to come. */
  private record Page(List<Pipe> pipes, List<PipeFile> files) {
    static Page of(List<Pipe> pipes, String after) {
      return new Page(pipes, pipes.isEmpty() ? List.of() : pipes.get(0).files().after(after, PAGE));
    }

    Page next() {
      return files.size() == PAGE
          ? of(pipes, files.get(PAGE - 1).path())
          : of(pipes.subList(1, pipes.size()), "");
    }
  }

  private PipeRelations() {}

  static List<Declaration<?, ?>> all() {
    return List.of(pipes(), files());
  }

  private static Declaration<?, ?> pipes() {
    Declaration<Pipe, Pipe> relation =
        Declaration.of(SYS, "pipes", 15240, PipeRelations::owned)
            .column("name", TEXT, Pipe::name)
            .column("state", TEXT, pipe -> pipe.standing().state())
            .column("schema_name", TEXT, pipe -> pipe.spec().copy().table().get(0))
            .column("table_name", TEXT, pipe -> pipe.spec().copy().table().get(1))
            .column("pattern", TEXT, pipe -> pipe.spec().copy().pattern())
            .column("options", TEXT, pipe -> options(pipe.spec()));
    for (PipeFile.State state : PipeFile.State.values()) {
      relation.lazy(label(state) + "_files", BIGINT, (lake, pipe) -> pipe.files().count(state));
    }
    return Standing.columns(relation, Pipe::standing);
  }

  private static Declaration<?, ?> files() {
    return Declaration.of(SYS, "pipe_files", 15241, PipeRelations::rows)
        .streamed()
        .column("pipe_name", TEXT, row -> row.pipe().name())
        .column("path", TEXT, row -> row.file().path())
        .column("state", TEXT, row -> label(row.file().state()))
        .column("size_bytes", BIGINT, row -> row.file().bytes())
        .column("commit_id", BIGINT, row -> row.file().commit().map(CommitId::value))
        .column("noted_at", TIMESTAMPTZ, row -> row.file().notedAt())
        .column("error", TEXT, row -> row.file().error());
  }

  private static Stream<Pipe> owned(Inventory lake) {
    Context context = lake.context();
    PipelineStore store = context.lake().catalog().pipelines();
    return Standing.of(context, new Definitions(context, Pipeline.Kind.PIPE).owned())
        .map(
            standing ->
                new Pipe(
                    standing,
                    Specs.read(standing.pipeline().spec(), PipeSpec.class),
                    new PipeFiles(store, standing.pipeline().id())));
  }

  private static Stream<Row> rows(Inventory lake) {
    return Stream.iterate(
            Page.of(owned(lake).toList(), ""), page -> !page.pipes().isEmpty(), Page::next)
        .flatMap(page -> page.files().stream().map(file -> new Row(page.pipes().get(0), file)));
  }

  private static String label(PipeFile.State state) {
    return state.name().toLowerCase(Locale.ROOT);
  }

  /** As they could be written after WITH. */
  private static String options(PipeSpec spec) {
    Map<String, List<String>> options = new TreeMap<>(spec.copy().options());
    options.put("poll", List.of(spelled(spec.poll())));
    options.put("settle", List.of(spelled(spec.settle())));
    return options.entrySet().stream()
        .map(
            option -> {
              String values =
                  option.getValue().stream().map(Quoting::literal).collect(joining(", "));
              return (option.getKey()
                      + " "
                      + (option.getValue().size() > 1 ? "(" + values + ")" : values))
                  .strip();
            })
        .collect(joining(", "));
  }

  private static String spelled(Duration time) {
    return time.toMillisPart() == 0 ? time.toSeconds() + " s" : time.toMillis() + " ms";
  }
}
