package dev.tarn.rest.routes;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Entry;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Response;
import dev.tarn.table.external.OpenViews;
import dev.tarn.table.external.Submission;
import dev.tarn.table.storage.Storage;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.RegisterViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Views' definitions. */
public record ViewRoutes(OpenViews views, Storage storage) {
  public Response load(Call call) {
    Lookup head = call.head();
    call.noteLoad(head.readable(Entry.Kind.VIEW, call.identifier()), Set.of());
    return load(head, call.identifier());
  }

  private Response load(Lookup lake, TableIdentifier name) {
    return reply(views.load(lake.readable(Entry.Kind.VIEW, name)));
  }

  public Mutation create(Call call) {
    CreateViewRequest request = call.body(CreateViewRequest.class);
    TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
    return changing(
        "CREATE VIEW",
        name,
        (head, submission) ->
            views.create(
                submission,
                newEntry(head, submission, name),
                request,
                new Folders(storage).choose(request.location(), head.rights()),
                head.rights().isSuperuser()));
  }

  public Mutation register(Call call) {
    RegisterViewRequest request = call.body(RegisterViewRequest.class);
    TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
    return changing(
        "REGISTER VIEW",
        name,
        (head, submission) -> {
          head.rights().requireSuperuser("register a metadata file");
          return views.register(
              submission, newEntry(head, submission, name), request.metadataLocation());
        });
  }

  public Mutation replace(Call call) {
    UpdateTableRequest sent = call.body(UpdateTableRequest.class);
    UpdateTableRequest request =
        new UpdateTableRequest(
            sent.requirements(),
            sent.updates().stream()
                .filter(
                    update ->
                        !(update instanceof MetadataUpdate.SetLocation move
                            && new Folders(storage).isAtTop(move.location())))
                .toList());
    TableIdentifier name = call.identifier();
    return changing(
        "ALTER VIEW",
        name,
        (head, submission) -> {
          Entry entry = head.require(Entry.Kind.VIEW, name);
          head.rights().requireOwner(entry);
          return views.update(submission, entry, request, head.rights().isSuperuser());
        });
  }

  private Mutation changing(
      String action,
      TableIdentifier name,
      BiFunction<Lookup, Submission, OpenViews.ServedView> change) {
    return Mutation.replayedBy(
        lake -> load(lake, name),
        (head, submission) ->
            new Mutation.Plan(Messages.of(action, name), reply(change.apply(head, submission))));
  }

  private static Entry newEntry(Lookup head, Submission submission, TableIdentifier name) {
    return submission.newEntry(
        Entry.Kind.VIEW, head.schemaForNew(Entry.Kind.VIEW, name).id(), name.name());
  }

  private static Response reply(OpenViews.ServedView view) {
    return Response.ok(
        Json.object().put("metadata-location", view.location()),
        "metadata",
        view.json().getBytes(UTF_8));
  }
}
