package dev.tarn.rest.call;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.Refs;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.compute.Jobs;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.Digest;
import dev.tarn.engine.access.Caller;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.audit.Effects;
import java.net.URLEncoder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchWarehouseException;
import org.apache.iceberg.rest.RESTMessage;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.RenameTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.jspecify.annotations.Nullable;

/** A request whose caller is known and whose route has been found. */
public final class Call implements AutoCloseable {
  private static final int MAX_BODY_BYTES = 16 << 20;
  private static final int MAX_NAMED = 100;
  private static final String LEVEL_SEPARATOR = "\u001f";

  private final Catalog catalog;
  private final Request request;
  private final Supplier<Caller> login;
  private final Optional<Jobs.Ticket> job;
  private final Map<String, String> parameters;
  private final Map<String, String> query;
  private @Nullable String body;
  private @Nullable Reading reading;
  private Rights rights;
  private boolean rightsAreFresh = true;
  private boolean change;
  private List<TableIdentifier> inBody = List.of();
  private List<String> changed = List.of();
  private Optional<CommitId> commit = Optional.empty();

  /** The parameters are the path's, by name, and still encoded. */
  public Call(
      Catalog catalog, Request request, Supplier<Caller> login, Map<String, String> parameters) {
    this.catalog = catalog;
    this.request = request;
    this.login = login;

    Caller caller = login.get();
    this.rights = caller.rights();
    this.job = caller.job();
    this.parameters = parameters;
    this.query = Bodies.form(request.query());
  }

  public Rights rights() {
    return rights;
  }

  /** Whether the caller is a job that may write this table, although a pipeline keeps it. */
  public boolean keeps(Entry table) {
    return job.flatMap(Jobs.Ticket::kept).equals(Optional.of(table.id()));
  }

  /** Tells a job's node what the job reads, and what the rules of that read. */
  public void noteLoad(Entry relation, Set<ObjectId> inputs) {
    job.ifPresent(
        ticket ->
            catalog
                .jobs()
                .noteLoad(
                    ticket.branch(),
                    relation.id(),
                    inputs.stream().filter(id -> !id.equals(relation.id())).collect(toSet())));
  }

  public String peer() {
    return request.peer();
  }

  public Optional<String> header(String name) {
    return request.header(name);
  }

  public Optional<String> query(String name) {
    return Optional.ofNullable(query.get(name));
  }

  /**
   * A part of the path. Iceberg's Java client sends a plus only encoded, and before 1.12 sent a
   * space as a plus. From any other client a plus is a plus.
   */
  public String parameter(String name) {
    String encoded = requireNonNull(parameters.get(name));
    boolean java =
        header("X-Client-Version")
            .filter(client -> client.startsWith("Apache Iceberg"))
            .isPresent();
    return Bodies.decode(java ? encoded.replace('+', ' ') : encoded);
  }

  public Namespace namespace() {
    return namespaceOf(parameter("namespace"));
  }

  public static Namespace namespaceOf(String joined) {
    return Namespace.of(joined.split(LEVEL_SEPARATOR, -1));
  }

  /** The table or view that the path names. */
  public TableIdentifier identifier() {
    return TableIdentifier.of(
        namespace(), parameter(parameters.containsKey("table") ? "table" : "view"));
  }

  /** A table's path below the catalog's URI, on this call's branch. */
  public String routeOf(TableIdentifier table) {
    return "v1/%s/namespaces/%s/tables/%s"
        .formatted(
            Prefix.of(refName()),
            encode(String.join(LEVEL_SEPARATOR, table.namespace().levels())),
            encode(table.name()));
  }

  private static String encode(String segment) {
    return URLEncoder.encode(segment, UTF_8).replace("+", "%20");
  }

  public String body() {
    if (body == null) {
      body = Bodies.read(request, MAX_BODY_BYTES);
      rightsAreFresh = false;
    }
    return body;
  }

  public <T extends RESTMessage> T body(Class<T> type) {
    T message = Json.read(body(), type);
    message.validate();
    if (message instanceof RenameTableRequest rename) {
      inBody = List.of(rename.source(), rename.destination());
    } else if (message instanceof CommitTransactionRequest transaction) {
      inBody = transaction.tableChanges().stream().map(UpdateTableRequest::identifier).toList();
    }
    return message;
  }

  /** What a repeat of this request must match. */
  String digest() {
    return Digest.of(request.method(), request.path(), request.query(), body());
  }

  /** The lake at the head of the path's branch or tag, as it is now. */
  public Lookup head() {
    return open(refName());
  }

  public Lookup open(String refName) {
    // A client decides how long its body takes, and must not outlast a REVOKE that way.
    if (!rightsAreFresh) {
      rights = login.get().rights();
    }
    rightsAreFresh = false;
    boolean first = reading == null;
    reading().verify();
    Refs.Head head =
        Optional.of(refName)
            .filter(
                name -> name.indexOf('\0') < 0 && (!rights.isRecipient() || name.equals(Ref.MAIN)))
            .filter(name -> job.map(ticket -> ticket.branch().equals(name)).orElse(true))
            .flatMap(catalog.refs()::headOf)
            .orElseThrow(
                () -> new NoSuchWarehouseException("Branch or tag does not exist: %s", refName));
    if (first) {
      reading().beginsWith(head);
    }
    Ref ref = head.ref();
    rights.require(Privilege.USAGE, ref);
    return new Lookup(rights, ref, catalog.at(ref.commit()));
  }

  /**
   * Keeps clean-up off what the call has looked at. It begins late, as a body may take long to
   * come.
   */
  public Reading reading() {
    if (reading == null) {
      reading = catalog.readers().begin();
    }
    return reading;
  }

  /** Throws if clean-up may have taken something from under the call. */
  public void verify() {
    Optional.ofNullable(reading).ifPresent(Reading::verify);
  }

  @Override
  public void close() {
    Optional.ofNullable(reading).ifPresent(Reading::close);
  }

  /** Tells the audit log that the request asks for a change, and has made none so far. */
  void beginChange() {
    change = true;
  }

  /** The objects need be named only where the path does not. */
  void changing(Supplier<List<String>> objects) {
    changed = namesRelation() ? List.of() : objects.get();
  }

  void committed(CommitId id) {
    commit = Optional.of(id);
  }

  boolean isChange() {
    return change;
  }

  List<String> changed() {
    return changed;
  }

  Optional<CommitId> commit() {
    return commit;
  }

  private boolean namesRelation() {
    return parameters.containsKey("table") || parameters.containsKey("view");
  }

  /** The object in the path, or else the first of those in the body, as SQL would name them. */
  List<String> named() {
    if (!parameters.containsKey("namespace")) {
      return inBody.stream().limit(MAX_NAMED).map(Call::sqlName).distinct().toList();
    }
    return List.of(
        namesRelation()
            ? sqlName(identifier())
            : Effects.qualified(Optional.empty(), Lookup.schemaName(namespace())));
  }

  private static String sqlName(TableIdentifier relation) {
    return Effects.qualified(
        Optional.of(relation.namespace())
            .filter(levels -> !levels.isEmpty())
            .map(Lookup::schemaName),
        relation.name());
  }

  /** The body, if the request is one for a signature and got as far as having it read. */
  Optional<String> signing() {
    return Optional.ofNullable(body)
        .filter(
            unused -> request.path().endsWith("/" + parameters.get("table") + "/sign") && !change);
  }

  String refName() {
    return Prefix.refOf(parameter("prefix"));
  }
}
