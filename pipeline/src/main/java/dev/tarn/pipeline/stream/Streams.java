package dev.tarn.pipeline.stream;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.Identifiers;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;
import java.util.List;

/** Streams, which move only with the transactions that consume them. */
public record Streams(Lake lake) implements Feature {
  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.STREAM;
  }

  @Override
  public Threads threads() {
    return Threads.NONE;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {
    commands.register(StreamCommands::create, "create stream", "create or replace stream");
    commands.register(StreamCommands::alter, "alter stream");
    commands.register(StreamCommands::drop, "drop stream");
    commands.register(
        cursor -> {
          cursor.expect("show", "streams");
          return new Select(
              Fragment.of("SELECT * FROM sys.streams ORDER BY schema_name, name").tokens());
        },
        "show streams");
    system.use(new StreamNames());
    system.add(
        () -> List.of(StreamRelation.declaration()),
        () ->
            List.of(
                CatalogFunction.unary(
                    "stream_has_data", SqlType.Simple.BOOLEAN, Streams::hasData)));
  }

  private static boolean hasData(Call call) {
    if (!call.constant()) {
      throw new TarnException(ErrorCode.NOT_SUPPORTED, "stream_has_data takes only a constant")
          .withHint("sys.streams tells of all your streams.");
    }
    Name name = new Name(Identifiers.parse(call.text(0)), -1);
    Pipeline stream =
        StreamNames.find(call.context(), name)
            .orElseThrow(
                () ->
                    new TarnException(
                        ErrorCode.UNDEFINED_TABLE, "stream \"%s\" does not exist", name.text()));
    return StreamFeed.of(stream).hasData(call.context());
  }

  @Override
  public Worker worker(Assignment assignment) {
    throw new IllegalStateException("a stream has no background work");
  }
}
