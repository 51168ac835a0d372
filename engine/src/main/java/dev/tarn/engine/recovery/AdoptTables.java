package dev.tarn.engine.recovery;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.backup.Succession;
import dev.tarn.common.Cancellation;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.ddl.Dependents;
import dev.tarn.engine.ddl.SchemaCommands;
import dev.tarn.table.Table;
import dev.tarn.table.Warehouse;
import dev.tarn.table.backup.Adoption;
import dev.tarn.table.backup.NewerFiles;
import dev.tarn.table.storage.Storage;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * {@code ADOPT TABLES [name, …] [DRY RUN]}, which takes in what a restored lake finds in its
 * warehouse.
 */
public final class AdoptTables {
  private static final String TAG = "ADOPT TABLES";
  private static final String REPEATED =
      "an updated row may be there twice, and a deleted one back";
  private static final List<Column> COLUMNS =
      Stream.of("schema_name", "table_name", "outcome", "metadata_location", "detail")
          .map(name -> new Column(name, SqlType.Simple.TEXT))
          .toList();

  private final Context context;
  private final List<Name> names;
  private final boolean changes;
  private final Namespace before;

  /** A lake that was rebuilt without a backup has nobody whom a forged file could give anything. */
  private final boolean hasUsers;

  private final Map<String, ObjectId> schemas = new HashMap<>();
  private final Set<List<String>> taken = new HashSet<>();

  /** What became of one table, or would. */
  public record Line(String schema, String table, boolean adopted, String file, String detail) {}

  /** With {@code names}, only those tables are taken, and also if that gives up something. */
  public AdoptTables(Context context, List<Name> names, boolean changes) {
    this.context = context;
    this.names = names;
    this.changes = changes;
    this.before = context.transaction().namespace();
    this.hasUsers =
        context
            .lake()
            .catalog()
            .succession()
            .restored()
            .filter(backup -> backup.time().isAfter(Instant.EPOCH))
            .isPresent();
  }

  public static Command parse(TokenCursor cursor) {
    cursor.expect("adopt");
    if (!cursor.accept("table")) {
      cursor.expect("tables");
    }
    List<Name> names =
        cursor.atEnd() || cursor.sees("dry", "run")
            ? List.of()
            : cursor.list(() -> Name.parse(cursor));
    boolean changes = !cursor.accept("dry", "run");
    return Command.listing(
        TAG,
        COLUMNS,
        context -> {
          context.rights().requireSuperuser("adopt tables");
          context.requireMain(TAG);
          List<Line> lines =
              new AdoptTables(context, names, changes)
                  .take(newer(context.lake().warehouse(), context.cancellation()));
          for (Name name : names) {
            if (lines.stream().noneMatch(line -> means(name, line.schema(), line.table()))) {
              throw new TarnException(
                      ErrorCode.UNDEFINED_TABLE,
                      "the warehouse has no newer metadata of table \"%s\"",
                      name.text())
                  .withHint("ADOPT TABLES DRY RUN lists what it has.")
                  .at(name.position());
            }
          }
          return lines.stream()
              .map(
                  line ->
                      List.of(
                          line.schema(),
                          line.table(),
                          !line.adopted() ? "left" : changes ? "adopted" : "would be adopted",
                          Storage.nameOf(line.file()),
                          line.detail()))
              .toList();
        });
  }

  /**
   * Searches the warehouse. It also keeps clean-up out of the folders of tables that have been
   * exported since.
   */
  public static List<NewerFiles.Found> newer(Warehouse warehouse, Cancellation cancellation) {
    Succession.Restored backup =
        warehouse
            .catalog()
            .succession()
            .restored()
            .orElseThrow(
                () ->
                    new TarnException(ErrorCode.WRONG_STATE, "there is nothing to adopt")
                        .withDetail(
                            "Tables are adopted after tarn restore, and before clean-up is resumed."));
    return spareExported(warehouse, cancellation).since(backup);
  }

  static NewerFiles spareExported(Warehouse warehouse, Cancellation cancellation) {
    NewerFiles files = NewerFiles.search(warehouse, cancellation);
    files.exported().forEach(warehouse.catalog().retention()::handOver);
    return files;
  }

  private static boolean means(Name name, String schema, String table) {
    return name.last().equals(table) && name.schema().map(schema::equals).orElse(true);
  }

  public List<Line> take(List<NewerFiles.Found> files) {
    if (changes) {
      context.requireWritable(TAG, ObjectId.ROOT);
    }
    return files.stream()
        .flatMap(file -> take(file).stream())
        .sorted(Comparator.comparing(Line::schema).thenComparing(Line::table))
        .toList();
  }

  private Optional<Line> take(NewerFiles.Found file) {
    context.cancellation().check();
    Optional<Entry> current = file.restored().map(table -> before.entry(table.id()).orElse(table));
    String schema =
        current
            .flatMap(table -> before.entry(table.parent()))
            .map(Entry::name)
            .orElse(file.stamp().schema().isEmpty() ? "public" : file.stamp().schema());
    String table = current.map(Entry::name).orElseGet(() -> freeName(schema, file.stamp().table()));
    if (!names.isEmpty() && names.stream().noneMatch(name -> means(name, schema, table))) {
      return Optional.empty();
    }
    Adoption adoption = new Adoption(context.lake().warehouse(), file, context.cancellation());
    Optional<String> obstacle =
        objection(file, current)
            .or(adoption::obstacle)
            .or(
                () ->
                    names.isEmpty() && hasUsers
                        ? adoption
                            .claim()
                            .map(claim -> claim + "; if that is right, name it to adopt it")
                        : Optional.empty())
            .or(
                () ->
                    Optional.of(
                            "small changes that it builds on are lost, so "
                                + REPEATED
                                + "; name it to adopt it")
                        .filter(
                            unused ->
                                names.isEmpty()
                                    && adoption.keepsTail()
                                    && adoption.mayRepeatRows()));
    if (obstacle.isEmpty() && changes) {
      current.ifPresentOrElse(
          entry -> replace(entry, adoption), () -> create(schema, table, adoption));
      context
          .transaction()
          .attach(context.lake().catalog().succession().adopting(file.location()), Set.of());
    }
    return Optional.of(
        new Line(
            schema,
            table,
            obstacle.isEmpty(),
            file.location(),
            obstacle.orElseGet(() -> describe(adoption))));
  }

  private static String describe(Adoption adoption) {
    NewerFiles.Found file = adoption.file();
    return (file.restored().isPresent() ? "" : "not in the backup, ")
        + "written at "
        + file.stamp().writtenAt().truncatedTo(ChronoUnit.SECONDS)
        + (file.stamp().tailSince().isPresent()
            ? "; its latest small changes were in no file, and are lost"
            : "")
        + (adoption.mayRepeatRows() ? ", so " + REPEATED : "");
  }

  private Optional<String> objection(NewerFiles.Found file, Optional<Entry> current) {
    if (current.filter(Entry::dropped).isPresent()) {
      return Optional.of("it has been dropped since the restore");
    } else if (current.flatMap(table -> KeptTables.otherKeeper(context, table.id())).isPresent()) {
      return Optional.of("its pipeline fills it, and goes on from the backup");
    } else if (names.isEmpty() && file.exported()) {
      return Optional.of("it has been exported; name it to adopt it");
    }
    return Optional.of("it has changed since the restore; name it to give those changes up")
        .filter(unused -> names.isEmpty() && !current.equals(file.restored()));
  }

  /** Of a table and a dropped one that had its name, the one that was written last gets it. */
  private String freeName(String schema, String wanted) {
    Optional<ObjectId> parent = before.find(ObjectId.ROOT, schema).map(Entry::id);
    return IntStream.iterate(1, number -> number + 1)
        .mapToObj(number -> number == 1 ? wanted : wanted + "_" + number)
        .filter(
            name ->
                parent.flatMap(id -> before.find(id, name)).isEmpty()
                    && taken.add(List.of(schema, name)))
        .findFirst()
        .orElseThrow();
  }

  private void replace(Entry entry, Adoption adoption) {
    Table current = context.transaction().table(entry);
    context.transaction().update(adoption.replacing(current));
    Dependents.follow(context, current);
  }

  private void create(String schema, String name, Adoption adoption) {
    ObjectId parent =
        schemas.computeIfAbsent(schema, unused -> SchemaCommands.findOrCreate(context, schema));
    Entry entry =
        new Entry(
            context.lake().catalog().newObjectId(),
            Entry.Kind.TABLE,
            parent,
            Names.checkNew(name),
            "",
            false);
    context.transaction().adopt(entry, Optional.of(adoption.as(entry)));
    context.adopt(entry);
  }
}
