package dev.tarn.engine.moving;

import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.sources.RemoteListings;
import dev.tarn.engine.sources.Sources;
import dev.tarn.table.HostCatalog;
import dev.tarn.table.moving.Arrival;
import dev.tarn.table.storage.ObjectUrl;
import dev.tarn.table.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** What an IMPORT names. */
sealed interface ImportSource {
  /** One table. Its name is absent if only its files can tell. */
  record Offer(Optional<String> name, Supplier<Arrival> arrival) {}

  List<Offer> offers(Context context);

  /** A metadata file, or a folder of Parquet files. */
  record Place(String location) implements ImportSource {
    @Override
    public List<Offer> offers(Context context) {
      String absolute =
          ObjectUrl.parse(location).isPresent() || location.startsWith("file:")
              ? location
              : Storage.location(Path.of(location).toAbsolutePath().normalize());
      return List.of(
          new Offer(
              Optional.empty(),
              () -> Arrival.at(context.lake().warehouse(), absolute, context.cancellation())));
    }
  }

  /**
   * Tables of one schema of an Iceberg catalog.
   *
   * @param only empty for all
   */
  record Schema(String catalog, String schema, List<String> only, List<String> except)
      implements ImportSource {
    @Override
    public List<Offer> offers(Context context) {
      SourceCatalog source = Sources.require(context.rules(), catalog);
      if (source.kind() != SourceCatalog.Kind.ICEBERG) {
        throw new TarnException(
                ErrorCode.WRONG_OBJECT_TYPE, "catalog \"%s\" is not an Iceberg catalog", catalog)
            .withHint(
                "CREATE TABLE AS copies a table of any catalog. A folder of Parquet files is imported by its path.");
      }
      RemoteListings listings = new RemoteListings(context);
      listings.requireSchema(source, schema);
      List<String> tables = listings.tables(source, schema);
      Stream.concat(only.stream(), except.stream())
          .filter(table -> !tables.contains(table))
          .findFirst()
          .ifPresent(
              table -> {
                throw missing(table);
              });
      HostCatalog host = context.sources().of(source).host().orElseThrow();
      return tables.stream()
          .filter(table -> (only.isEmpty() || only.contains(table)) && !except.contains(table))
          .map(
              table ->
                  new Offer(
                      Optional.of(table),
                      () ->
                          Arrival.ofCatalog(
                              context.lake().warehouse(),
                              host.load(schema, table, context.cancellation())
                                  .orElseThrow(() -> missing(table)))))
          .toList();
    }

    private TarnException missing(String table) {
      return Names.missing(new Name(List.of(catalog, schema, table), -1));
    }
  }
}
