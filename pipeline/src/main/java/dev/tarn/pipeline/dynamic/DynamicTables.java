package dev.tarn.pipeline.dynamic;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.pipeline.PipelineStore;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.Lake;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.command.Select;
import dev.tarn.engine.compute.Computes;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.ddl.Alter;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.ddl.Drop;
import dev.tarn.engine.system.SystemCatalog;
import dev.tarn.pipeline.define.Definitions;
import dev.tarn.pipeline.define.Grammar;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.Feature;
import dev.tarn.pipeline.run.Worker;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Tables that keep to a query's result, within a target lag. */
public record DynamicTables(Lake lake) implements Feature {

  static final Grammar GRAMMAR = new Grammar(Pipeline.Kind.DYNAMIC_TABLE);

  @Override
  public Pipeline.Kind kind() {
    return Pipeline.Kind.DYNAMIC_TABLE;
  }

  @Override
  public void install(Commands commands, SystemCatalog system) {
    commands.register(
        cursor -> new CreateDynamicTable(lake, cursor),
        "create dynamic table",
        "create or replace dynamic table");
    commands.register(this::refresh, "refresh dynamic table");
    commands.register(DynamicTables::alter, "alter dynamic table");
    commands.register(DynamicTables::drop, "drop dynamic table");
    commands.register(DynamicTables::show, "show dynamic tables");
    system.add(DynamicRelations::all, List::of);
    system.use(new Downstream(lake));
  }

  @Override
  public Worker worker(Assignment assignment) {
    return new Pacing(assignment);
  }

  /** Throws unless the table is a dynamic one. */
  static Pipeline require(Context context, Entry table) {
    return Definition.keeperOf(context.rules(), table.id())
        .orElseThrow(
            () ->
                new TarnException(
                    ErrorCode.WRONG_OBJECT_TYPE, "\"%s\" is not a dynamic table", table.name()));
  }

  private Command refresh(TokenCursor cursor) {
    cursor.expect("refresh", "dynamic", "table");
    Name name = Name.parse(cursor);
    Optional<String> full =
        Optional.of("REFRESH asked for it").filter(unused -> cursor.accept("full"));
    return context -> {
      context.requireReadWrite(Refresh.TAG);
      // Each table of the chain commits for itself.
      context.requireAlone(Refresh.TAG);
      Pipeline pipeline = require(context, context.names().owned(name));
      if (!context.transaction().ref().name().equals(Ref.MAIN)) {
        throw new TarnException(ErrorCode.WRONG_STATE, "%s works only on main", Refresh.TAG)
            .withHint("Another branch has only a copy of the table. Run USE BRANCH main first.");
      }
      try (Chain chain =
          new Chain(lake, context.session().reading().share(), context.cancellation())) {
        chain.refresh(pipeline, List.of(pipeline.fence()), full);
      }
      PipelineStore store = context.lake().catalog().pipelines();
      if (store.setbacks().containsKey(pipeline.id())) {
        store.report(pipeline.id(), Optional.empty(), List.of(pipeline.fence()));
      }
      return Result.done(Refresh.TAG);
    };
  }

  private static Command alter(TokenCursor cursor) {
    String tag = GRAMMAR.tag("alter");
    cursor.expect("alter", "dynamic", "table");
    boolean ifExists = cursor.accept("if", "exists");
    Name name = Name.parse(cursor);
    Grammar.Action action = action(cursor, name);
    return context -> {
      context.requireReadWrite(tag);
      if (ifExists && context.names().find(name).isEmpty()) {
        GRAMMAR.skip(context, name.text(), "does not exist");
      } else {
        action.apply(
            new Definitions(context, GRAMMAR.kind()),
            require(context, context.names().owned(name)));
      }
      return Result.done(tag);
    };
  }

  private static Grammar.Action action(TokenCursor cursor, Name name) {
    if (cursor.sees("suspend") || cursor.sees("resume")) {
      return Grammar.commonAction(cursor);
    } else if (cursor.accept("set", "target_lag")) {
      TargetLag lag = TargetLag.parse(cursor);
      return redefining(definition -> definition.with(lag));
    } else if (cursor.accept("set", "refresh_mode")) {
      Definition.RefreshMode mode = Definition.RefreshMode.parse(cursor);
      return redefining(definition -> definition.with(mode));
    } else if (cursor.accept("set", "compute")) {
      String compute = cursor.name();
      return (definitions, pipeline) -> {
        Computes.move(definitions.context(), pipeline, compute);
        definitions.update(pipeline.withSpec(pipeline.spec()));
      };
    }
    // Its name, owner and layout are those of any table.
    TokenCursor ordinary =
        new TokenCursor(
            Fragment.of("ALTER TABLE")
                .name(name.parts().toArray(String[]::new))
                .add(cursor.until())
                .tokens());
    Command command = new Alter(ordinary);
    ordinary.expectEnd();
    return (definitions, pipeline) -> command.execute(definitions.context());
  }

  private static Grammar.Action redefining(UnaryOperator<Definition> change) {
    return (definitions, pipeline) ->
        definitions.update(pipeline.withSpec(Specs.write(change.apply(Definition.of(pipeline)))));
  }

  private static Command drop(TokenCursor cursor) {
    cursor.expect("drop", "dynamic", "table");
    boolean ifExists = cursor.accept("if", "exists");
    List<Name> names = cursor.list(() -> Name.parse(cursor));
    Command tables = new Drop(Entry.Kind.TABLE, ifExists, names, Dependents.parseCascade(cursor));
    return context -> {
      for (Name name : names) {
        context
            .names()
            .find(name)
            .filter(context.rights()::mayDrop)
            .ifPresent(table -> require(context, table));
      }
      tables.execute(context);
      return Result.done(GRAMMAR.tag("drop"));
    };
  }

  private static Command show(TokenCursor cursor) {
    cursor.expect("show", "dynamic", "tables");
    return new Select(
        Fragment.of("SELECT * FROM sys.dynamic_tables ORDER BY schema_name, name").tokens());
  }
}
