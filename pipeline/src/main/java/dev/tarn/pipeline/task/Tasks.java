package dev.tarn.pipeline.task;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;
import java.util.List;

/** Tasks, which run SQL on a schedule, after other tasks or on request. */
public record Tasks(Lake lake) implements Feature {
  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.TASK;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {
    TaskCommands statements = new TaskCommands(commands);
    commands.register(statements::create, "create task", "create or replace task");
    commands.register(statements::alter, "alter task");
    commands.register(TaskCommands::drop, "drop task");
    commands.register(TaskCommands::execute, "execute task");
    commands.register(
        cursor -> {
          cursor.expect("show", "tasks");
          return new Select(Fragment.of("SELECT * FROM sys.tasks ORDER BY name").tokens());
        },
        "show tasks");
    system.add(TaskRelations::all, List::of);
  }

  @Override
  public Worker worker(Assignment assignment) {
    return new TaskWorker(assignment);
  }
}
