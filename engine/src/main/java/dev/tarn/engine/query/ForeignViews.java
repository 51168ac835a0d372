package dev.tarn.engine.query;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.Fragment;
import dev.tarn.dialect.token.Lexer;
import dev.tarn.dialect.token.Token;
import dev.tarn.duck.tree.QueryTree;
import dev.tarn.engine.Lake;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.query.portable.PortableQuery;
import dev.tarn.table.View;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Makes a view that another engine wrote into one of Tarn's own, for one query. As in that engine,
 * its names mean what they mean now.
 */
final class ForeignViews {
  private static final List<String> OWN_DIALECTS = List.of("tarn", "postgresql", "postgres");
  private static final String CATALOG = Lake.DATABASE;

  private final Context context;
  private final Scope scope;
  private final Entry entry;
  private final View view;
  private final View.Foreign foreign;
  private final Map<List<String>, View.Binding> bindings = new LinkedHashMap<>();

  private ForeignViews(Context context, Scope scope, Entry entry, View view, View.Foreign foreign) {
    this.context = context;
    this.scope = scope;
    this.entry = entry;
    this.view = view;
    this.foreign = foreign;
  }

  /**
   * The view with SQL that Tarn reads, and with its names bound. One of Tarn's own is so already.
   */
  static View bound(
      Context context,
      Scope scope,
      Entry entry,
      View view,
      Function<List<Token>, QueryTree> parser) {
    return view.foreign()
        .map(foreign -> new ForeignViews(context, scope, entry, view, foreign).bind(parser))
        .orElse(view);
  }

  private View bind(Function<List<Token>, QueryTree> parser) {
    Optional<String> own =
        OWN_DIALECTS.stream().map(foreign.texts()::get).filter(Objects::nonNull).findFirst();
    String sql = own.map(text -> asWritten(text, parser)).orElseGet(this::translated);
    return new View(sql, view.columns(), bindings, view.comment());
  }

  private String asWritten(String sql, Function<List<Token>, QueryTree> parser) {
    List<List<Token>> statements = Lexer.statements(sql);
    if (statements.size() != 1) {
      throw new TarnException(
          ErrorCode.INVALID_OBJECT_DEFINITION, "view \"%s\" is not one query", entry.name());
    }
    String query = Fragment.render(statements.get(0));
    List<Token> tokens = Fragment.of(query).tokens();
    // Its text never came through a session, where these names are refused.
    Gate.checkTokens(tokens);
    parser.apply(tokens).tableReferences().forEach(reference -> bindName(reference.name()));
    return query;
  }

  private String translated() {
    List<String> obstacles = new ArrayList<>();
    List<String> columns = view.columns().stream().map(Column::name).toList();
    for (Map.Entry<String, String> text : new TreeMap<>(foreign.texts()).entrySet()) {
      if (PortableQuery.DIALECTS.contains(text.getKey())) {
        try {
          return PortableQuery.translate(text.getKey(), text.getValue(), columns, this::columnsOf);
        } catch (PortableQuery.Obstacle obstacle) {
          obstacles.add(
              "In %s, it has %s, which Tarn may read differently."
                  .formatted(text.getKey(), obstacle.getMessage()));
        }
      }
    }
    TarnException refusal =
        new TarnException(
                ErrorCode.NOT_SUPPORTED,
                "view \"%s\" is written in %s, and lacks the dialect tarn or postgresql",
                entry.name(),
                String.join(" and ", new TreeSet<>(foreign.texts().keySet())))
            .withHint(
                "Query it from the engine that made it, or add a representation in one of those dialects.");
    throw obstacles.isEmpty() ? refusal : refusal.withDetail("%s", String.join(" ", obstacles));
  }

  private List<Column> columnsOf(List<String> name) {
    Entry found =
        bindName(name)
            .orElseThrow(
                () ->
                    new TarnException(
                            ErrorCode.UNDEFINED_TABLE,
                            "relation \"%s\" does not exist",
                            String.join(".", name))
                        .withDetail(
                            "This is in view \"%s\", which is written in %s.",
                            entry.name(), String.join(" and ", foreign.texts().keySet()))
                        .withHint("Tarn takes only a catalog named \"%s\" for itself.", CATALOG));
    return found.kind() == Entry.Kind.VIEW
        ? scope.view(context, found).columns()
        : scope.table(context, found).definition().columns().stream()
            .map(column -> new Column(column.name(), column.type()))
            .toList();
  }

  /** A name that stays unbound is a system relation's, or is missing. */
  @CanIgnoreReturnValue
  private Optional<Entry> bindName(List<String> name) {
    Namespace namespace = scope.namespace(context);
    String schema = schemaOf(name);
    Optional<Entry> found =
        namespace
            .find(ObjectId.ROOT, schema)
            .flatMap(parent -> namespace.find(parent.id(), name.get(name.size() - 1)))
            // Or whoever may make a view could ask it which tables and columns exist.
            .filter(
                object ->
                    context.rights().mayKnow(object)
                        || context.rights().asOwnerOf(entry).mayKnow(object));
    found.ifPresent(
        object ->
            bindings.put(name, new View.Binding(object.id(), schema, numbered(object), Set.of())));
    return found;
  }

  // What the engine called this lake is not recorded. Any other catalog may be another system.
  private String schemaOf(List<String> name) {
    List<String> levels = name.subList(0, name.size() - 1);
    if (levels.size() > 1 && levels.get(0).equals(CATALOG)) {
      return String.join(".", levels.subList(1, levels.size()));
    }
    String catalog = foreign.defaultCatalog().orElse(CATALOG);
    if (!catalog.equals(CATALOG)) {
      throw new TarnException(
              ErrorCode.NOT_SUPPORTED,
              "view \"%s\" is written in %s and reads \"%s\" from outside the catalog \"%s\"",
              entry.name(),
              String.join(" and ", new TreeSet<>(foreign.texts().keySet())),
              String.join(".", name),
              CATALOG)
          .withDetail(
              "Its default catalog is \"%s\". It lacks a text in the dialect tarn or postgresql that names only this lake.",
              catalog);
    }
    return levels.isEmpty() ? foreign.defaultSchema() : String.join(".", levels);
  }

  private Map<Integer, String> numbered(Entry object) {
    Map<Integer, String> columns = new LinkedHashMap<>();
    if (object.kind() == Entry.Kind.VIEW) {
      scope
          .view(context, object)
          .columns()
          .forEach(column -> columns.put(columns.size() + 1, column.name()));
    } else {
      for (TableColumn column : scope.table(context, object).definition().columns()) {
        columns.put(column.id(), column.name());
      }
    }
    return columns;
  }
}
