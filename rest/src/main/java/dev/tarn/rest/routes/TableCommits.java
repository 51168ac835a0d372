package dev.tarn.rest.routes;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Response;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.ServedTable;
import dev.tarn.table.external.Submission;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Commits of updates to one table, or to several at once. */
public record TableCommits(OpenTables tables, TableCreation creation) {
  public Mutation commit(Call call) {
    UpdateTableRequest request = call.body(UpdateTableRequest.class);
    TableIdentifier name = call.identifier();
    if (request.identifier() != null && !request.identifier().equals(name)) {
      throw new BadRequestException(
          "The body names table %s, but the path names %s", request.identifier(), name);
    }
    return Mutation.replayedBy(
        lake -> reply(tables.load(lake.readable(Entry.Kind.TABLE, name))),
        Mutation.naming(
            filesOf(List.of(request)),
            (head, submission) ->
                new Mutation.Plan(
                    Messages.of(action(request), name),
                    reply(apply(head, submission, name, request)))));
  }

  public Mutation transaction(Call call) {
    List<UpdateTableRequest> requests = call.body(CommitTransactionRequest.class).tableChanges();
    if (requests.stream().map(UpdateTableRequest::identifier).distinct().count()
        < requests.size()) {
      throw new BadRequestException("A transaction can name each table only once");
    }
    return Mutation.naming(
        filesOf(requests),
        (head, submission) -> {
          requests.forEach(request -> apply(head, submission, request.identifier(), request));
          // A table that the request only asserts must stay as it is until the commit.
          if (!submission.isEmpty()) {
            requests.forEach(
                request ->
                    head.find(Entry.Kind.TABLE, request.identifier())
                        .ifPresent(submission::relyOn));
          }
          return new Mutation.Plan(
              Messages.of(
                  "TRANSACTION",
                  requests.stream()
                      .map(request -> action(request) + " " + request.identifier())
                      .collect(joining("; "))),
              Response.NO_CONTENT);
        });
  }

  private ServedTable apply(
      Lookup head, Submission submission, TableIdentifier name, UpdateTableRequest request) {
    Optional<Entry> existing = head.find(Entry.Kind.TABLE, name);
    if (existing.isPresent()) {
      head.rights().require(Privilege.SELECT, existing.get());
      return tables.update(
          submission, head.snapshot(), existing.get(), request, new TableRights(head.rights()));
    } else if (creates(request)) {
      return creation.finish(head, submission, name, request);
    }
    throw Lookup.missing(Entry.Kind.TABLE, name);
  }

  private BooleanSupplier filesOf(List<UpdateTableRequest> requests) {
    return () -> requests.stream().anyMatch(request -> tables.hasTakenIn(request.updates()));
  }

  private static boolean creates(UpdateTableRequest request) {
    return request.requirements().stream()
        .anyMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance);
  }

  private static Response reply(ServedTable table) {
    return TableReads.reply(table, false, Optional.empty());
  }

  private static String action(UpdateTableRequest request) {
    return creates(request)
        ? "CREATE TABLE"
        : request.updates().stream()
            .filter(MetadataUpdate.AddSnapshot.class::isInstance)
            .map(update -> ((MetadataUpdate.AddSnapshot) update).snapshot().operation())
            .filter(
                operation ->
                    Stream.of("append", "overwrite", "delete", "replace")
                        .anyMatch(known -> known.equals(operation)))
            .findFirst()
            .map(operation -> operation.toUpperCase(Locale.ROOT))
            .orElse("ALTER TABLE");
  }
}
