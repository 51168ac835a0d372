package dev.tarn.rest.routes;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.sharing.Projection;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.projection.Projector;
import dev.tarn.engine.projection.Subject;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Failures;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Response;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.Warehouse;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;

/** Finds the projection that stands for a table whose own files the caller may not have. */
public record Projected(Projector projector, Warehouse warehouse, Duration patience) {
  private static final String RETRY_SECONDS = "5";

  /** A projection as a route serves it. */
  record Served(Projection projection, ProjectionFolder folder) {
    String metadataFile() {
      return folder.metadataFile(projection.content().snapshot());
    }
  }

  /** Its first build is still running. */
  public static final class NotYet extends RuntimeException {
    private static final long serialVersionUID = 1L;

    /** Iceberg's Java client repeats a request for this status and header. */
    public Response response() {
      return Failures.error(
              503,
              "ServiceUnavailableException",
              "The files of what you may see of this table are being written. Ask again shortly.")
          .with("Retry-After", RETRY_SECONDS);
    }
  }

  /** With every commit so far. It is absent for a caller who gets the table itself, or nothing. */
  Optional<Served> current(Call call, Lookup lake, TableIdentifier name) {
    return request(call, lake, name).map(projector::current).map(this::served);
  }

  /** As {@link #current}, for a scan that has begun. */
  Optional<Served> standing(Call call, Lookup lake, TableIdentifier name) {
    return request(call, lake, name).map(projector::standing).map(this::served);
  }

  boolean standsFor(Call call, Lookup lake, TableIdentifier name) {
    return request(call, lake, name).isPresent();
  }

  /** Its own folder, and then those that it has lately replaced. */
  List<ProjectionFolder> foldersOf(Served served) {
    return Stream.concat(
            Stream.of(served.folder()),
            warehouse
                .catalog()
                .projections()
                .replaced(served.projection().source().recipe())
                .stream()
                .map(folder -> new ProjectionFolder(warehouse, folder)))
        .toList();
  }

  private Served served(Optional<Projection> found) {
    Projection projection = found.orElseThrow(NotYet::new);
    return new Served(projection, new ProjectionFolder(warehouse, projection.folder()));
  }

  private Optional<Projector.Request> request(Call call, Lookup lake, TableIdentifier name) {
    Rights rights = lake.rights();
    if (rights.isSuperuser() || lake.find(Entry.Kind.TABLE, name).isEmpty()) {
      return Optional.empty();
    }
    String schema = Lookup.schemaName(name.namespace());
    // PyIceberg repeats no request, and waits for any length of time.
    boolean retries =
        call.header("X-Client-Version").filter(client -> client.startsWith("PyIceberg")).isEmpty();
    return Subject.named(rights, warehouse, lake.snapshot(), schema, name.name())
        .map(
            subject ->
                new Projector.Wish(
                    rights.role().id(),
                    lake.ref().name(),
                    Securable.of(lake.ref()),
                    schema,
                    name.name(),
                    subject.entry().id()))
        .map(
            wish ->
                new Projector.Request(
                    rights,
                    lake.ref(),
                    wish,
                    call.peer(),
                    Optional.of(patience).filter(unused -> retries)));
  }
}
