package dev.tarn.rest.routes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Stagings;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.common.Digest;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Response;
import dev.tarn.rest.storage.StorageAccess;
import dev.tarn.rest.storage.TableAccess;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.external.EngineVisits;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.ServedTable;
import dev.tarn.table.external.WholeVersions;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.credentials.Credential;
import org.apache.iceberg.rest.requests.ReportMetricsRequest;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Loading a table, and reaching its files. */
public record TableReads(
    OpenTables tables,
    TableVersions versions,
    EngineVisits visits,
    StorageAccess storage,
    Stagings stagings,
    Projected projected) {
  private static final Logger REPORTS = LoggerFactory.getLogger("dev.tarn.reports");

  public Response load(Call call) {
    String snapshots = call.query("snapshots").orElse("all").toLowerCase(Locale.ROOT);
    if (!snapshots.equals("all") && !snapshots.equals("refs")) {
      throw new BadRequestException("snapshots must be all or refs");
    }
    Response reply = load(call, call.head(), call.identifier(), snapshots.equals("refs"));
    String tag = requireNonNull(reply.headers().get("ETag"));
    boolean known =
        call.header("If-None-Match").stream()
            .flatMap(tags -> Stream.of(tags.split(",", -1)))
            .map(String::strip)
            .anyMatch(given -> given.equals(tag) || given.equals("W/" + tag) || given.equals("*"));
    return known ? Response.of(304, "").with("ETag", tag) : reply;
  }

  Response load(Call call, Lookup lake, TableIdentifier name, boolean onlyRefs) {
    Optional<Projected.Served> projection = projected.current(call, lake, name);
    if (projection.isPresent()) {
      call.noteLoad(
          lake.require(Entry.Kind.TABLE, name), projection.get().projection().source().inputs());
      return reply(
          tables.loadFile(projection.get().metadataFile()),
          onlyRefs,
          Optional.of(storage.grant(toRead(call, lake, name, List.of(projection.get().folder())))));
    }
    Entry named = lake.readable(Entry.Kind.TABLE, name);
    call.noteLoad(named, Set.of());
    // Before the flush, which may itself call for a compaction.
    if (new TableRights(lake.rights()).levelOf(lake.ref(), Optional.of(named), call::keeps)
        != TableAccess.Level.READ) {
      visits.loads(lake.writableBranch(), named);
    }
    WholeVersions.Whole whole = versions.whole(call, lake, name);
    return reply(
        tables.load(whole),
        onlyRefs,
        Optional.of(
            storage.grant(
                access(
                    call,
                    lake,
                    name,
                    Optional.of(named),
                    List.of(tables.folderOf(whole.entry()))))));
  }

  /** The ETag covers the credentials, or a 304 would leave a client with ones that have expired. */
  static Response reply(ServedTable table, boolean onlyRefs, Optional<StorageAccess.Grant> grant) {
    ObjectNode access = grant.map(TableReads::fields).orElseGet(Json::object);
    String tag = '"' + Digest.of(table.location(), "" + onlyRefs, access.toString()) + '"';
    return Response.ok(
            access.put("metadata-location", table.location()),
            "metadata",
            onlyRefs ? table.refsJson() : table.json())
        .with("ETag", tag);
  }

  static ObjectNode fields(StorageAccess.Grant grant) {
    ObjectNode json = Json.object();
    if (!grant.config().isEmpty()) {
      json.set("config", Json.tree(new TreeMap<>(grant.config())));
    }
    return grant.credentials().isEmpty() ? json : json.setAll(credentials(grant.credentials()));
  }

  private static ObjectNode credentials(List<Credential> credentials) {
    ObjectNode json = Json.object();
    ArrayNode list = json.putArray("storage-credentials");
    credentials.forEach(
        credential ->
            list.addObject()
                .put("prefix", credential.prefix())
                .set("config", Json.tree(new TreeMap<>(credential.config()))));
    return json;
  }

  public Response credentials(Call call) {
    Lookup head = call.head();
    TableIdentifier name = call.identifier();
    TableAccess access =
        projected
            .standing(call, head, name)
            .map(served -> toRead(call, head, name, List.of(served.folder())))
            .orElseGet(() -> accessByName(call, versions.flushed(call, head, List.of(name))));
    return Response.ok(credentials(storage.credentials(access)));
  }

  public Response sign(Call call) {
    String request = call.body();
    Lookup head = call.head();
    TableAccess access =
        projected
            .standing(call, head, call.identifier())
            .map(served -> toRead(call, head, call.identifier(), projected.foldersOf(served)))
            .orElseGet(() -> accessByName(call, head));
    StorageAccess.Signature signature = storage.sign(access, request);
    return Response.of(200, signature.json())
        .with("Cache-Control", signature.cacheable() ? "private" : "no-cache");
  }

  /** To the table of the path's name, or to the folders that the caller has staged under it. */
  private TableAccess accessByName(Call call, Lookup head) {
    TableIdentifier name = call.identifier();
    if (head.find(Entry.Kind.TABLE, name).isPresent()) {
      Entry entry = head.readable(Entry.Kind.TABLE, name);
      return access(call, head, name, Optional.of(entry), List.of(tables.folderOf(entry)));
    }
    List<String> folders =
        head
            .findSchema(name.namespace())
            .filter(schema -> !head.ref().isTag() && head.rights().holds(Privilege.CREATE, schema))
            .map(
                schema ->
                    stagings.find(
                        head.writableBranch(), schema.id(), name.name(), head.rights().user()))
            .orElse(List.of())
            .stream()
            .map(Stagings.Staging::location)
            .toList();
    if (folders.isEmpty()) {
      throw Lookup.missing(Entry.Kind.TABLE, name);
    }
    return access(call, head, name, Optional.empty(), folders);
  }

  /** For a table that the caller is making. */
  StorageAccess.Grant grantForNew(Call call, Lookup lake, TableIdentifier name, String folder) {
    return storage.grant(access(call, lake, name, Optional.empty(), List.of(folder)));
  }

  /**
   * Without a listing, one who has lost a shared projection cannot find the files that it gains
   * later.
   */
  private static TableAccess toRead(
      Call call, Lookup lake, TableIdentifier name, List<ProjectionFolder> folders) {
    return new TableAccess(
        lake.rights().user(),
        folders.stream().map(ProjectionFolder::location).toList(),
        TableAccess.Level.READ,
        call.routeOf(name),
        false,
        delegation(call),
        call.header("X-Client-Version").orElse(""));
  }

  private static Set<String> delegation(Call call) {
    return call.header("X-Iceberg-Access-Delegation").stream()
        .flatMap(values -> Stream.of(values.split(",", -1)))
        .map(String::strip)
        .collect(toSet());
  }

  private TableAccess access(
      Call call, Lookup lake, TableIdentifier name, Optional<Entry> table, List<String> folders) {
    return new TableAccess(
        lake.rights().user(),
        folders,
        new TableRights(lake.rights()).levelOf(lake.ref(), table, call::keeps),
        call.routeOf(name),
        lake.rights().mayUseEveryBranch(),
        delegation(call),
        call.header("X-Client-Version").orElse(""),
        table.map(tables::borrowedBy).orElse(List.of()));
  }

  /**
   * Logs an engine's report of a scan or a commit, without its filter, which holds users' values.
   */
  public Response report(Call call) {
    Lookup head = call.head();
    if (!projected.standsFor(call, head, call.identifier())) {
      head.readable(Entry.Kind.TABLE, call.identifier());
    }
    JsonNode report = Json.tree(call.body(ReportMetricsRequest.class));
    ObjectNode line =
        Json.object()
            .put("user", head.rights().user())
            .put("ref", head.ref().name())
            .put("table", call.identifier().toString());
    for (String field : List.of("report-type", "snapshot-id", "operation", "metrics")) {
      if (report.has(field)) {
        line.set(field, report.get(field));
      }
    }
    REPORTS.info("{}", line);
    return Response.NO_CONTENT;
  }
}
