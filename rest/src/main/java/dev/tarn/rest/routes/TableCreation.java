package dev.tarn.rest.routes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Stagings;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.govern.Restriction;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Mutation;
import dev.tarn.rest.call.Response;
import dev.tarn.table.external.OpenTables;
import dev.tarn.table.external.ServedTable;
import dev.tarn.table.external.Submission;
import dev.tarn.table.storage.Storage;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.UpdateRequirement;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.rest.requests.CreateTableRequest;
import org.apache.iceberg.rest.requests.RegisterTableRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;

/**
 * The ways in which a table comes into the catalog, and the way in which it leaves with its files.
 */
public record TableCreation(
    OpenTables tables, TableReads reads, Storage storage, Stagings stagings) {
  public Mutation create(Call call) {
    CreateTableRequest request = call.body(CreateTableRequest.class);
    TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
    if (request.stageCreate()) {
      return Mutation.replayedBy(
          lake -> stage(call, lake, name, request),
          (head, submission) -> new Mutation.Plan("", stage(call, head, name, request)));
    }
    return Mutation.replayedBy(
        lake -> reads.load(call, lake, name, false),
        (head, submission) -> {
          Entry schema = head.schemaForNew(Entry.Kind.TABLE, name);
          TableMetadata metadata = define(request, head.rights());
          ServedTable table =
              tables.create(
                  submission,
                  submission.newEntry(Entry.Kind.TABLE, schema.id(), name.name()),
                  metadata,
                  head.rights().isSuperuser());
          return new Mutation.Plan(
              Messages.of("CREATE TABLE", name), replyForNew(call, head, name, table));
        });
  }

  private Response replyForNew(Call call, Lookup head, TableIdentifier name, ServedTable table) {
    return TableReads.reply(
        table,
        false,
        Optional.of(
            reads.grantForNew(call, head, name, storage.canonical(table.metadata().location()))));
  }

  private TableMetadata define(CreateTableRequest request, Rights rights) {
    String folder = new Folders(storage).choose(request.location(), rights);
    return tables.define(
        () ->
            TableMetadata.newTableMetadata(
                request.schema(),
                requireNonNullElse(request.spec(), PartitionSpec.unpartitioned()),
                requireNonNullElse(request.writeOrder(), SortOrder.unsorted()),
                folder,
                request.properties()),
        folder,
        rights.isSuperuser());
  }

  private Response stage(Call call, Lookup head, TableIdentifier name, CreateTableRequest request) {
    Entry schema = head.schemaForNew(Entry.Kind.TABLE, name);
    TableMetadata metadata = define(request, head.rights());
    String folder = storage.canonical(metadata.location());
    stagings.add(
        new Stagings.Staging(
            folder, head.writableBranch(), schema.id(), name.name(), head.rights().user()));
    return Response.ok(
        TableReads.fields(reads.grantForNew(call, head, name, folder)),
        "metadata",
        TableMetadataParser.toJson(metadata).getBytes(UTF_8));
  }

  /** The commit that ends a staged create. */
  ServedTable finish(
      Lookup head, Submission submission, TableIdentifier name, UpdateTableRequest request) {
    if (!request.requirements().stream()
        .allMatch(UpdateRequirement.AssertTableDoesNotExist.class::isInstance)) {
      throw new BadRequestException("assert-create cannot go with other requirements");
    }
    Entry schema = head.schemaFor(name);
    if (head.holder(name).filter(holder -> holder.kind() == Entry.Kind.TABLE).isPresent()) {
      throw new CommitFailedException("Requirement failed: table already exists");
    }
    head.schemaForNew(Entry.Kind.TABLE, name);
    String fresh = new Folders(storage).fresh();
    TableMetadata given = OpenTables.fromUpdates(request.updates(), fresh);
    String folder = given.location();
    boolean superuser = head.rights().isSuperuser();
    Optional<Stagings.Staging> staging =
        stagings
            .find(head.writableBranch(), schema.id(), name.name(), head.rights().user())
            .stream()
            .filter(
                staged -> staged.location().equals(superuser ? storage.canonical(folder) : folder))
            .findAny();
    if (staging.isEmpty() && !folder.equals(fresh) && !superuser) {
      throw Folders.refused(folder);
    }
    staging.map(stagings::consuming).ifPresent(submission::attach);
    return tables.create(
        submission,
        submission.newEntry(Entry.Kind.TABLE, schema.id(), name.name()),
        tables.define(() -> given, folder, superuser),
        superuser);
  }

  public Mutation register(Call call) {
    RegisterTableRequest request = call.body(RegisterTableRequest.class);
    TableIdentifier name = TableIdentifier.of(call.namespace(), request.name());
    return Mutation.replayedBy(
        lake -> reads.load(call, lake, name, false),
        (found, submission) -> {
          found.rights().requireSuperuser("register a metadata file");
          Lookup head =
              reads
                  .versions()
                  .flushed(call, found, request.overwrite() ? List.of(name) : List.of());
          Optional<Entry> replaced =
              head.find(Entry.Kind.TABLE, name).filter(unused -> request.overwrite());
          replaced.ifPresent(entry -> KeptTables.requireFree(head.rights(), entry));
          replaced.ifPresent(entry -> RelationRoutes.requireUnused(head, entry));
          Entry schema =
              replaced.isPresent()
                  ? head.schemaFor(name)
                  : head.schemaForNew(Entry.Kind.TABLE, name);
          ServedTable table =
              tables.register(
                  submission,
                  submission.newEntry(Entry.Kind.TABLE, schema.id(), name.name()),
                  replaced,
                  request.metadataLocation());
          return new Mutation.Plan(
              Messages.of("REGISTER TABLE", name), replyForNew(call, head, name, table));
        });
  }

  public Mutation unregister(Call call) {
    TableIdentifier name = call.identifier();
    return Mutation.replayedBy(
        lake -> {
          Entry last =
              lake.snapshot()
                  .lastDropped(lake.schema(name.namespace()).id(), name.name())
                  .orElseThrow();
          Restriction.requireSeesAll(lake.rights(), last, "its files");
          return TableReads.reply(tables.loadBeneathTail(last), false, Optional.empty());
        },
        (found, submission) -> {
          RelationRoutes.requireDroppable(found, found.readable(Entry.Kind.TABLE, name));
          Lookup head = reads.versions().withoutTails(call, found, List.of(name));
          Entry entry = head.readable(Entry.Kind.TABLE, name);
          RelationRoutes.requireDroppable(head, entry);
          tables.unregister(submission, entry);
          return new Mutation.Plan(
              Messages.of("UNREGISTER TABLE", name),
              TableReads.reply(tables.loadBeneathTail(entry), false, Optional.empty()));
        });
  }
}
