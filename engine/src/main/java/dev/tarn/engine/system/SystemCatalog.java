package dev.tarn.engine.system;

import dev.tarn.dialect.SqlFunction;
import dev.tarn.duck.Duck;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.StandIns;
import dev.tarn.engine.Lake;
import dev.tarn.engine.command.Commands;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Feeds;
import dev.tarn.engine.context.Lazy;
import dev.tarn.engine.context.SystemObjects;
import dev.tarn.engine.context.SystemRelation;
import dev.tarn.engine.govern.MaskFunctions;
import dev.tarn.engine.purge.Derived;
import dev.tarn.engine.system.declare.Callbacks;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.declare.DeclaredRelation;
import dev.tarn.engine.system.declare.Streaming;
import dev.tarn.engine.system.inventory.BuiltInRelation;
import dev.tarn.engine.system.inventory.Inventory;
import dev.tarn.engine.system.inventory.Relations;
import dev.tarn.engine.system.inventory.SchemaName;
import dev.tarn.engine.system.inventory.TypeNames;
import dev.tarn.engine.system.lake.AccessRelations;
import dev.tarn.engine.system.lake.ActivityFunctions;
import dev.tarn.engine.system.lake.ActivityRelations;
import dev.tarn.engine.system.lake.BackupRelations;
import dev.tarn.engine.system.lake.ColumnAccess;
import dev.tarn.engine.system.lake.ComputeRelation;
import dev.tarn.engine.system.lake.GuardRelations;
import dev.tarn.engine.system.lake.HistoryRelations;
import dev.tarn.engine.system.lake.HoldingsRelation;
import dev.tarn.engine.system.lake.LineageRelations;
import dev.tarn.engine.system.lake.LocationRelations;
import dev.tarn.engine.system.lake.MaintenanceRelation;
import dev.tarn.engine.system.lake.PurgeRelation;
import dev.tarn.engine.system.lake.SessionFunctions;
import dev.tarn.engine.system.lake.SessionRelations;
import dev.tarn.engine.system.lake.ShareRelations;
import dev.tarn.engine.system.lake.SourceRelations;
import dev.tarn.engine.system.lake.StorageRelations;
import dev.tarn.engine.system.postgres.AccessFunctions;
import dev.tarn.engine.system.postgres.AclFunctions;
import dev.tarn.engine.system.postgres.CatalogCasts;
import dev.tarn.engine.system.postgres.CatalogListing;
import dev.tarn.engine.system.postgres.ClassRelations;
import dev.tarn.engine.system.postgres.ColumnRelations;
import dev.tarn.engine.system.postgres.ConstraintViews;
import dev.tarn.engine.system.postgres.DatabaseStatistics;
import dev.tarn.engine.system.postgres.DefinitionFunctions;
import dev.tarn.engine.system.postgres.DependencyRelations;
import dev.tarn.engine.system.postgres.EmptyRelations;
import dev.tarn.engine.system.postgres.FixedPrivileges;
import dev.tarn.engine.system.postgres.FunctionRelations;
import dev.tarn.engine.system.postgres.HiddenColumns;
import dev.tarn.engine.system.postgres.InformationSchema;
import dev.tarn.engine.system.postgres.KeyRelations;
import dev.tarn.engine.system.postgres.LocaleRelations;
import dev.tarn.engine.system.postgres.OidAlias;
import dev.tarn.engine.system.postgres.PolicyRelations;
import dev.tarn.engine.system.postgres.PrivilegeFunctions;
import dev.tarn.engine.system.postgres.RoleRelations;
import dev.tarn.engine.system.postgres.RoutineFunctions;
import dev.tarn.engine.system.postgres.RoutineViews;
import dev.tarn.engine.system.postgres.ServerFunctions;
import dev.tarn.engine.system.postgres.ServerRelations;
import dev.tarn.engine.system.postgres.SizeFunctions;
import dev.tarn.engine.system.postgres.StandardFunctions;
import dev.tarn.engine.system.postgres.TypeRelations;
import dev.tarn.engine.system.postgres.UsageViews;
import dev.tarn.engine.system.show.Describe;
import dev.tarn.engine.system.show.ShowCreate;
import dev.tarn.engine.system.show.ShowObjects;
import dev.tarn.engine.system.show.Summarize;
import dev.tarn.engine.system.statistics.ColumnStatistics;
import dev.tarn.engine.system.statistics.TableStatistics;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Every system relation, catalog function and catalog type. A new one is declared and listed here.
 */
public final class SystemCatalog implements SystemObjects {
  private static final TypeNames TYPE_NAMES = new TypeNames();

  /** Declared on first use, which most runs of the command line never come to. */
  private static final class Declared {
    static final List<Declaration<?, ?>> RELATIONS =
        Stream.of(
                HistoryRelations.all(),
                StorageRelations.all(),
                HoldingsRelation.all(),
                MaintenanceRelation.all(),
                PurgeRelation.all(),
                BackupRelations.all(),
                ComputeRelation.all(),
                AccessRelations.all(),
                GuardRelations.all(),
                ShareRelations.all(),
                ColumnAccess.all(),
                PolicyRelations.all(),
                LocationRelations.all(),
                SourceRelations.all(),
                ActivityRelations.all(),
                LineageRelations.all(),
                RoleRelations.all(),
                ClassRelations.all(),
                ColumnRelations.all(),
                TypeRelations.all(),
                KeyRelations.all(),
                FunctionRelations.all(),
                DependencyRelations.all(),
                LocaleRelations.all(),
                RoutineViews.all(),
                UsageViews.all(),
                ServerRelations.all(),
                TableStatistics.all(),
                ColumnStatistics.all(),
                DatabaseStatistics.all(),
                SessionRelations.all(),
                InformationSchema.all(),
                ConstraintViews.all(),
                EmptyRelations.all())
            .flatMap(List::stream)
            .toList();
  }

  private static final class Functions {
    static final Map<String, CatalogFunction> CALLED =
        byName(
            List.of(
                SessionFunctions.all(),
                ActivityFunctions.all(),
                DefinitionFunctions.all(),
                SizeFunctions.all(),
                TableStatistics.functions(),
                AccessFunctions.all(),
                PrivilegeFunctions.all(),
                FixedPrivileges.all(),
                AclFunctions.all(),
                ServerFunctions.all(),
                RoutineFunctions.all(),
                StandardFunctions.all(),
                OidAlias.each(OidAlias::lookUp)));

    static final Map<String, CatalogFunction> CASTS =
        byName(List.of(CatalogCasts.all(), OidAlias.each(OidAlias::input)));

    static final Map<String, CatalogFunction> TEXTS =
        byName(List.of(OidAlias.each(OidAlias::output)));

    static Map<String, CatalogFunction> byName(List<List<CatalogFunction>> groups) {
      return groups.stream()
          .flatMap(List::stream)
          .collect(Collectors.toMap(CatalogFunction::name, function -> function));
    }
  }

  private final List<Supplier<List<Declaration<?, ?>>>> addedRelations = new ArrayList<>();
  private final List<Supplier<List<CatalogFunction>>> addedFunctions = new ArrayList<>();
  private Feeds feeds = Feeds.NONE;
  private Derived derived = Derived.NONE;
  private final Lazy<List<Declaration<?, ?>>> relations =
      new Lazy<>(
          () ->
              Stream.concat(
                      Declared.RELATIONS.stream(),
                      addedRelations.stream().flatMap(some -> some.get().stream()))
                  .toList());
  private final Lazy<List<BuiltInRelation>> described =
      new Lazy<>(() -> relations.get().stream().map(Declaration::described).toList());
  private final Lazy<Map<String, CatalogFunction>> called =
      new Lazy<>(
          () ->
              Functions.byName(
                  Stream.concat(
                          Stream.of(List.copyOf(Functions.CALLED.values())),
                          addedFunctions.stream().map(Supplier::get))
                      .toList()));

  /** Adds an extension's relations and functions, which are declared on first use. */
  public void add(
      Supplier<List<Declaration<?, ?>>> moreRelations,
      Supplier<List<CatalogFunction>> moreFunctions) {
    addedRelations.add(moreRelations);
    addedFunctions.add(moreFunctions);
  }

  /** Lets names stand for an extension's feeds. */
  public void use(Feeds other) {
    feeds = other;
  }

  @Override
  public Feeds feeds() {
    return feeds;
  }

  /** Tells PURGE of an extension's tables. */
  public void use(Derived other) {
    derived = other;
  }

  public Derived derived() {
    return derived;
  }

  /** Registers the statements that list and describe objects. */
  public void register(Commands commands) {
    new ShowObjects(this::inventory).register(commands);
    commands.register(
        cursor -> Describe.parse(cursor, this::inventory), "describe", "desc", "show columns");
    commands.register(cursor -> ShowCreate.parse(cursor, this::inventory), "show create");
    commands.register(Summarize::parse, "summarize");
  }

  @Override
  public void registerOn(Duck duck) {
    Callbacks.registerOn(duck);
    Streaming.registerOn(duck);
    StandIns.registerOn(duck);
    MaskFunctions.registerOn(duck);
  }

  @Override
  public boolean isSchema(String name) {
    return SchemaName.builtIn(name).isPresent();
  }

  @Override
  public Optional<SystemRelation> relation(String schema, String name) {
    return declared(schema, name)
        .map(whole -> CatalogListing.of(whole, schema, name, Optional.empty()).orElse(whole));
  }

  @Override
  public Optional<SystemRelation> relation(String catalog, String schema, String name) {
    return schema.equals(SchemaName.INFORMATION_SCHEMA.name())
        ? declared(schema, name)
            .flatMap(whole -> CatalogListing.of(whole, schema, name, Optional.of(catalog)))
        : Optional.empty();
  }

  private Optional<SystemRelation> declared(String schema, String name) {
    // Each name without a schema is looked for in pg_catalog first.
    if (schema.equals(SchemaName.PG_CATALOG.name()) && !name.startsWith("pg_")) {
      return Optional.empty();
    }
    return relations.get().stream()
        .filter(declaration -> declaration.isNamed(schema, name))
        .findAny()
        .map(this::relation);
  }

  @Override
  public SystemRelation relation(Declaration<?, ?> declaration) {
    return new DeclaredRelation(declaration, this::inventory);
  }

  @Override
  public Optional<SqlFunction> function(String name, Context context, DuckSession session) {
    return find(called.get(), name, context, session)
        .or(() -> Optional.ofNullable(StandardFunctions.OF_ROWS.get(name)));
  }

  @Override
  public Optional<SqlFunction> castTo(String type, Context context, DuckSession session) {
    Optional<SqlFunction> cast = find(Functions.CASTS, type, context, session);
    return type.equals("name")
        ? cast.map(
            toName ->
                arguments -> toName.expand(List.of(shown(arguments.get(0), context, session))))
        : cast.map(indirect -> CatalogCasts.direct(type, indirect));
  }

  /** A {@code regclass} or its like as the name that it shows. Anything else stays as it is. */
  private SqlFunction.Argument shown(
      SqlFunction.Argument value, Context context, DuckSession session) {
    return value
        .type()
        .flatMap(type -> textOf(type.sqlName(), context, session))
        .map(toText -> toText.expand(List.of(value)))
        .map(
            text ->
                new SqlFunction.Argument(text.sql(), Optional.of(text.type()), Optional.empty()))
        .orElse(value);
  }

  @Override
  public Optional<SqlFunction> textOf(String type, Context context, DuckSession session) {
    return find(Functions.TEXTS, type, context, session);
  }

  @Override
  public Optional<SqlFunction.Expansion> systemColumn(
      List<String> table, String column, Context context) {
    if (table.size() != 3
        || !table.subList(0, 2).equals(List.of(Lake.DATABASE, SchemaName.PG_CATALOG.name()))) {
      return Optional.empty();
    }
    return described.get().stream()
        .filter(
            relation ->
                relation.schema().equals(SchemaName.PG_CATALOG)
                    && relation.name().equals(table.get(2)))
        .findAny()
        .flatMap(relation -> HiddenColumns.valueOf(relation, column, context));
  }

  private Optional<SqlFunction> find(
      Map<String, CatalogFunction> functions, String name, Context context, DuckSession session) {
    return Optional.ofNullable(functions.get(name))
        .map(function -> function.in(() -> new Callbacks.Scope(inventory(context), session)));
  }

  private Inventory inventory(Context context) {
    return new Inventory(context, new Relations(context, described::get), TYPE_NAMES);
  }
}
