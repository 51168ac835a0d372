package dev.tarn.rest.routes;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.engine.govern.Succession;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Response;
import dev.tarn.table.external.EngineVisits;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.ServedTable;
import dev.tarn.table.external.Submission;
import dev.tarn.table.external.TailInTheWay;
import dev.tarn.table.schema.Fields;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataUpdate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.rest.requests.CommitTransactionRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/** Commits of updates to one table, or to several at once. */
public record TableCommits(
    OpenTables tables, TableVersions versions, EngineVisits visits, TableCreation creation) {
  public Mutation commit(Call call) {
    UpdateTableRequest request = call.body(UpdateTableRequest.class);
    TableIdentifier name = call.identifier();
    if (request.identifier() != null && !request.identifier().equals(name)) {
      throw new BadRequestException(
          "The body names table %s, but the path names %s", request.identifier(), name);
    }
    return Mutation.replayedBy(
        lake -> reply(tables.loadBeneathTail(lake.readable(Entry.Kind.TABLE, name))),
        Mutation.naming(
            filesOf(List.of(request)),
            (found, submission) -> {
              Lookup head =
                  versions.withoutTails(
                      call, found, awaitsFlush(request) ? List.of(name) : List.of());
              return new Mutation.Plan(
                  Messages.of(action(request), name),
                  reply(apply(call, head, submission, name, request)));
            }));
  }

  public Mutation transaction(Call call) {
    List<UpdateTableRequest> requests = call.body(CommitTransactionRequest.class).tableChanges();
    if (requests.stream().map(UpdateTableRequest::identifier).distinct().count()
        < requests.size()) {
      throw new BadRequestException("A transaction can name each table only once");
    }
    return Mutation.naming(
        filesOf(requests),
        (found, submission) -> {
          Lookup head =
              versions.withoutTails(
                  call,
                  found,
                  requests.stream()
                      .filter(TableCommits::awaitsFlush)
                      .map(UpdateTableRequest::identifier)
                      .toList());
          requests.forEach(request -> apply(call, head, submission, request.identifier(), request));
          // A table that the request only asserts must stay as it is until the commit.
          if (!submission.isEmpty()) {
            requests.forEach(
                request ->
                    head.find(Entry.Kind.TABLE, request.identifier())
                        .ifPresent(table -> submission.relyOn(table, assertsRows(request))));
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

  /**
   * A commit that leaves rows and columns alone loses nothing by a flush, and its requirements and
   * its reply are then about all rows. Any other goes beneath the tail, or is refused.
   */
  private static boolean awaitsFlush(UpdateTableRequest request) {
    return request.updates().stream()
        .noneMatch(
            update ->
                update instanceof MetadataUpdate.AddSnapshot
                    || update instanceof MetadataUpdate.AddSchema
                    || update instanceof MetadataUpdate.SetCurrentSchema
                    || (update instanceof MetadataUpdate.SetSnapshotRef set
                        && set.name().equals(SnapshotRef.MAIN_BRANCH))
                    || (update instanceof MetadataUpdate.RemoveSnapshotRef removal
                        && removal.name().equals(SnapshotRef.MAIN_BRANCH)));
  }

  private static boolean assertsRows(UpdateTableRequest request) {
    return request.requirements().stream()
        .anyMatch(
            requirement ->
                requirement instanceof UpdateRequirement.AssertRefSnapshotID ref
                    && ref.refName().equals(SnapshotRef.MAIN_BRANCH));
  }

  private ServedTable apply(
      Call call,
      Lookup head,
      Submission submission,
      TableIdentifier name,
      UpdateTableRequest request) {
    Optional<Entry> existing = head.find(Entry.Kind.TABLE, name);
    if (existing.isPresent()) {
      Restriction.requireSeesAll(head.rights(), existing.get(), "its files");
      if (!call.keeps(existing.get())) {
        KeptTables.requireFree(head.rights(), existing.get());
      }
      return update(call, head, submission, name, existing.get(), request);
    } else if (creates(request)) {
      return creation.finish(head, submission, name, request);
    }
    throw Lookup.missing(Entry.Kind.TABLE, name);
  }

  private ServedTable update(
      Call call,
      Lookup head,
      Submission submission,
      TableIdentifier name,
      Entry table,
      UpdateTableRequest request) {
    try {
      ServedTable updated =
          tables.update(
              submission, head.snapshot(), table, request, new TableRights(head.rights()));
      if (request.updates().stream().anyMatch(MetadataUpdate.SetCurrentSchema.class::isInstance)) {
        keepRules(head, table, updated.metadata().schema());
      }
      if (submission.changedObjects().contains(table.id())) {
        visits.commits(submission, head.writableBranch(), table);
      }
      return updated;
    } catch (TailInTheWay refusal) {
      try {
        versions.whole(call, head, name);
      } catch (TarnException failure) {
        // The refusal is certain, and tells the client that its files are free. Its next load meets
        // the failure.
        refusal.addSuppressed(failure);
      }
      throw refusal;
    }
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

  private void keepRules(Lookup head, Entry table, Schema after) {
    Schema before = tables.loadBeneathTail(table).metadata().schema();
    Succession.refuseLosingRules(
        head.rights().rules(),
        table,
        (field, path) ->
            before.findField(field) != null
                || Fields.find(before, path)
                    .map(found -> Fields.pathOf(after, found.fieldId()))
                    .map(later -> later.isEmpty() || later.equals(path))
                    .orElse(true));
  }
}
