package dev.tarn.rest.routes;

import dev.tarn.catalog.Entry;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.govern.Succession;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Page;
import dev.tarn.rest.call.Response;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.requests.RenameTableRequest;

/** What tables and views have in common: their names. */
public record RelationRoutes(Entry.Kind kind) {
  public Response list(Call call) {
    Lookup head = call.head();
    Namespace namespace = call.namespace();
    Page page = Page.of(call);
    Stream<Entry> entries =
        NamespaceRoutes.existing(head, namespace)
            .map(schema -> Page.children(head, schema.id(), kind, page.after().orElse("")))
            .orElseGet(Stream::empty);
    return page.reply(
        "identifiers",
        entries.map(Entry::name),
        name -> Json.tree(TableIdentifier.of(namespace, name)));
  }

  public Response exists(Call call) {
    call.head().require(kind, call.identifier());
    return Response.NO_CONTENT;
  }

  /**
   * A purge is the same commit. Past commits and other branches still reach the files, so no
   * request deletes them.
   */
  public Mutation drop(Call call) {
    String purge = call.query("purgeRequested").orElse("false");
    if (!purge.equalsIgnoreCase("true") && !purge.equalsIgnoreCase("false")) {
      throw new BadRequestException("purgeRequested must be true or false");
    }
    return (head, submission) -> {
      Entry entry = head.require(kind, call.identifier());
      requireDroppable(head, entry);
      submission.addWithAnyTail(entry, entry.withDropped(true));
      return new Mutation.Plan(
          Messages.of(
              "DROP " + kind, call.identifier() + (purge.equalsIgnoreCase("true") ? " PURGE" : "")),
          Response.NO_CONTENT);
    };
  }

  static void requireDroppable(Lookup head, Entry entry) {
    head.rights().requireDrop(entry);
    KeptTables.requireFree(head.rights(), entry);
    requireUnused(head, entry);
  }

  static void requireUnused(Lookup head, Entry entry) {
    List<Entry> readers = head.snapshot().dependents(entry.id());
    if (!readers.isEmpty()) {
      throw new BadRequestException(
          "Cannot drop %s %s, since %s reads it",
          entry.kind().noun(),
          entry.name(),
          readers.stream()
              .filter(head.rights()::mayKnow)
              .findFirst()
              .map(view -> "view " + view.name())
              .orElse("a view"));
    }
  }

  public Mutation rename(Call call) {
    RenameTableRequest request = call.body(RenameTableRequest.class);
    TableIdentifier from = request.source();
    TableIdentifier to = request.destination();
    return (head, submission) -> {
      Entry entry = head.require(kind, from);
      head.rights().requireOwner(entry);
      Entry schema = head.schemaFor(to);
      Optional<Entry> holder = head.holder(to);
      if (holder.isPresent() && !holder.get().equals(entry)) {
        throw new AlreadyExistsException(
            "Cannot rename %s to %s. %s already exists",
            from, to, Lookup.title(holder.get().kind()));
      } else if (holder.isEmpty()) {
        Succession.refuseGuardedName(
            head.rights().rules(), head.snapshot(), entry.named(schema.id(), to.name()));
        submission.addWithAnyTail(entry, entry.named(schema.id(), to.name()));
      }
      return new Mutation.Plan(
          Messages.of("ALTER " + kind, from + " RENAME TO " + to), Response.NO_CONTENT);
    };
  }
}
