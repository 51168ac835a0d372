package dev.tarn.engine.system.lake;

import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.common.SqlType.Simple.TIMESTAMPTZ;
import static dev.tarn.engine.system.inventory.SchemaName.SYS;

import dev.tarn.catalog.pipeline.Pipeline;
import dev.tarn.catalog.sources.Secret;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Secrets;
import dev.tarn.engine.sources.Contact;
import dev.tarn.engine.sources.Sources;
import dev.tarn.engine.system.declare.CatalogTypes;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.Inventory;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Secrets without their values, and the catalogs that a user may use. */
public final class SourceRelations {
  private static final Set<String> OWN_COLUMNS = Set.of("url", "user");

  private SourceRelations() {}

  public static List<Declaration<?, ?>> all() {
    return List.of(
        Declaration.of(SYS, "secrets", 15200, lake -> secrets(lake.rights()))
            .column("name", TEXT, Secret::name)
            .column("changed_at", TIMESTAMPTZ, Secret::changedAt)
            .lookedUp(
                "catalogs",
                CatalogTypes.TEXTS,
                (lake, secret) -> Sources.catalogsOf(lake.rights().rules(), secret)),
        Declaration.of(SYS, "catalogs", 15201, lake -> Sources.knownTo(lake.rights()).stream())
            .column("name", TEXT, SourceCatalog::name)
            .column("kind", TEXT, catalog -> catalog.kind().word())
            .column("url", TEXT, catalog -> plain(catalog, "url"))
            .column("user_name", TEXT, catalog -> plain(catalog, "user"))
            .lookedUp(
                "options", CatalogTypes.TEXTS, (lake, catalog) -> options(lake.rights(), catalog))
            .lookedUp(
                "mirrors", CatalogTypes.TEXTS, (lake, catalog) -> mirrors(lake.rights(), catalog))
            .lookedUp(
                "state",
                TEXT,
                (lake, catalog) ->
                    contact(lake, catalog)
                        .map(last -> last.error().isEmpty() ? "ok" : "unreachable")
                        .orElse("unknown"))
            // Another user's failure may name a table that this one may not know.
            .lookedUp(
                "error",
                TEXT,
                (lake, catalog) ->
                    contact(lake, catalog)
                        .filter(last -> lake.rights().isSuperuser())
                        .flatMap(Contact::error))
            .lookedUp(
                "asked_at", TIMESTAMPTZ, (lake, catalog) -> contact(lake, catalog).map(Contact::at))
            // They have none, but Flight SQL asks here.
            .forRecipients());
  }

  private static Optional<Contact> contact(Inventory lake, SourceCatalog catalog) {
    return lake.context().lake().connectors().lastContact(catalog);
  }

  private static Stream<Secret> secrets(Rights rights) {
    return rights.isSuperuser()
        ? rights.rules().all(Secret.BOOK).values().stream()
            .sorted(Comparator.comparing(Secret::name))
        : Stream.empty();
  }

  private static List<String> options(Rights rights, SourceCatalog catalog) {
    return catalog.options().entrySet().stream()
        .filter(option -> !OWN_COLUMNS.contains(option.getKey()))
        .map(option -> option.getKey() + "=" + shown(rights, option.getValue()))
        .sorted()
        .toList();
  }

  private static String shown(Rights rights, SourceCatalog.Value value) {
    return switch (value.form()) {
      case PLAIN -> value.text();
      case SEALED -> "***";
      case SECRET -> rights.isSuperuser() ? "SECRET " + value.text() : "***";
    };
  }

  private static List<String> mirrors(Rights rights, SourceCatalog catalog) {
    return Sources.mirrorsOf(rights.rules(), catalog).stream()
        .filter(pipeline -> rights.owns(pipeline.securable()))
        .map(Pipeline::name)
        .toList();
  }

  private static @Nullable String plain(SourceCatalog catalog, String option) {
    SourceCatalog.Value value = catalog.options().get(option);
    if (value == null) {
      return null;
    }
    return value.form() == SourceCatalog.Form.PLAIN ? Secrets.masked(value.text()) : "***";
  }
}
