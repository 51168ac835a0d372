package dev.tarn.rest.routes;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Receipts;
import dev.tarn.common.Digest;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Json;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Response;
import dev.tarn.table.ProjectionFolder;
import dev.tarn.table.external.ScanPlanner;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.exceptions.NoSuchPlanIdException;
import org.apache.iceberg.exceptions.NoSuchPlanTaskException;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.ExpressionParser;
import org.apache.iceberg.rest.requests.FetchScanTasksRequest;
import org.apache.iceberg.rest.requests.PlanTableScanRequest;
import org.apache.iceberg.util.DeleteFileWrapper;

/**
 * Server-side scan planning. A plan is kept as the table's version and the request, so any node can
 * serve any page of it.
 */
public record ScanRoutes(
    ScanPlanner planner, TableVersions versions, Receipts receipts, Projected projected) {
  private static final int TASKS_PER_PAGE = 500;
  private static final Pattern PLAN_TASK = Pattern.compile("(.+):([0-9]{1,6})");

  public Response plan(Call call) {
    PlanTableScanRequest request = call.body(PlanTableScanRequest.class);
    Lookup head = call.head();
    Entry table = head.require(Entry.Kind.TABLE, call.identifier());
    String version =
        ofProjection(call, head, request).orElseGet(() -> ofTable(call, head, request));
    ObjectNode kept = Json.object().put("version", version).put("request", call.body());
    // A repeat under one idempotency key finds the first plan.
    String id =
        Digest.of(
            call.rights().user(),
            call.header("Idempotency-Key").orElseGet(() -> UUID.randomUUID().toString()),
            call.body(),
            "" + table.id().value(),
            projected.standsFor(call, head, call.identifier()) ? version : "");
    planner.tasks(planOf(call, kept));
    String standing = receipts.answer(key(call, table, id), 200, kept.toString()).reply();
    return Response.ok(
        result(id, planner.tasks(planOf(call, Json.read(standing, JsonNode.class))))
            .put("plan-id", id));
  }

  /**
   * No flush changes a snapshot that exists, but a tag's may exist only once it is materialized.
   */
  private String ofTable(Call call, Lookup head, PlanTableScanRequest request) {
    Entry table = head.readable(Entry.Kind.TABLE, call.identifier());
    return head.ref().isTag() || (request.snapshotId() == null && request.endSnapshotId() == null)
        ? versions.whole(call, head, call.identifier()).location()
        : table.version();
  }

  /** A client names the snapshot that it has loaded, which another's load may have followed. */
  private Optional<String> ofProjection(Call call, Lookup head, PlanTableScanRequest request) {
    if (request.snapshotId() == null) {
      return projected.current(call, head, call.identifier()).map(Projected.Served::metadataFile);
    }
    return projected
        .standing(call, head, call.identifier())
        .map(
            served ->
                projected.foldersOf(served).stream()
                    .map(folder -> folder.metadataFile(request.snapshotId()))
                    .filter(
                        file ->
                            file.equals(served.metadataFile())
                                || projected.warehouse().storage().find(file).isPresent())
                    .findFirst()
                    .orElseThrow(
                        () ->
                            new ValidationException(
                                "Cannot find snapshot with ID %s. Load the table again.",
                                request.snapshotId())));
  }

  public Response result(Call call) {
    String id = call.parameter("plan-id");
    return Response.ok(result(id, planner.tasks(find(call, id).orElseThrow(() -> unknown(id)))));
  }

  public Response cancel(Call call) {
    String id = call.parameter("plan-id");
    if (find(call, id).isEmpty()) {
      throw unknown(id);
    }
    receipts.forget(receiptId(id));
    return Response.NO_CONTENT;
  }

  public Response tasks(Call call) {
    String task = call.body(FetchScanTasksRequest.class).planTask();
    Matcher parts = PLAN_TASK.matcher(task);
    List<FileScanTask> tasks =
        parts.matches() && task.indexOf('\0') < 0
            ? find(call, parts.group(1)).map(planner::tasks).orElse(List.of())
            : List.of();
    if (tasks.isEmpty() || Integer.parseInt(parts.group(2)) * TASKS_PER_PAGE >= tasks.size()) {
      throw new NoSuchPlanTaskException("The plan task does not exist, or has expired");
    }
    return Response.ok(page(tasks, Integer.parseInt(parts.group(2))));
  }

  private Optional<ScanPlanner.Plan> find(Call call, String id) {
    Lookup head = call.head();
    Optional<List<ProjectionFolder>> folders =
        projected.standing(call, head, call.identifier()).map(projected::foldersOf);
    Receipts.Key key =
        key(
            call,
            folders.isPresent()
                ? head.require(Entry.Kind.TABLE, call.identifier())
                : head.readable(Entry.Kind.TABLE, call.identifier()),
            id);
    return receipts
        .find(key.id())
        .filter(receipt -> receipt.key().equals(key))
        .map(receipt -> planOf(call, Json.read(receipt.reply(), JsonNode.class)))
        // The plan may be from before the caller's rules were tightened.
        .filter(
            plan ->
                folders
                    .map(
                        own ->
                            own.stream()
                                .anyMatch(
                                    folder -> plan.version().startsWith(folder.location() + "/")))
                    .orElse(true));
  }

  private static Receipts.Key key(Call call, Entry table, String id) {
    return new Receipts.Key(
        receiptId(id), Digest.of(call.rights().user(), "" + table.id().value()));
  }

  private static String receiptId(String id) {
    return "plan " + id;
  }

  private static ScanPlanner.Plan planOf(Call call, JsonNode kept) {
    return new ScanPlanner.Plan(
        kept.path("version").asText(), kept.path("request").asText(), call.rights().isSuperuser());
  }

  private static NoSuchPlanIdException unknown(String id) {
    return new NoSuchPlanIdException("Plan %s does not exist, or has expired", id);
  }

  private static ObjectNode result(String id, List<FileScanTask> tasks) {
    ObjectNode json = page(tasks, 0).put("status", "completed");
    for (int page = 1; page * TASKS_PER_PAGE < tasks.size(); page++) {
      json.withArrayProperty("plan-tasks").add(id + ":" + page);
    }
    return json;
  }

  private static ObjectNode page(List<FileScanTask> tasks, int page) {
    ObjectNode json = Json.object();
    ArrayNode items = json.putArray("file-scan-tasks");
    Map<DeleteFileWrapper, Integer> deletes = new HashMap<>();
    for (FileScanTask task :
        tasks.subList(page * TASKS_PER_PAGE, Math.min(tasks.size(), (page + 1) * TASKS_PER_PAGE))) {
      ObjectNode item = items.addObject().set("data-file", file(task.file(), task.spec()));
      item.putRawValue("residual-filter", new RawValue(ExpressionParser.toJson(task.residual())));
      for (DeleteFile delete : task.deletes()) {
        int index =
            deletes.computeIfAbsent(
                DeleteFileWrapper.wrap(delete),
                unused ->
                    json.withArrayProperty("delete-files")
                            .add(file(delete, specOf(delete, task)))
                            .size()
                        - 1);
        item.withArrayProperty("delete-file-references").add(index);
      }
    }
    return json;
  }

  /** A delete file has its data file's spec, unless it is unpartitioned and applies to them all. */
  private static PartitionSpec specOf(DeleteFile delete, FileScanTask task) {
    return delete.specId() == task.spec().specId()
        ? task.spec()
        : PartitionSpec.builderFor(task.schema()).withSpecId(delete.specId()).build();
  }

  // The library leaves out the sequence numbers, by which some engines apply deletes.
  private static ObjectNode file(ContentFile<?> file, PartitionSpec spec) {
    return Json.read(ContentFileParser.toJson(file, spec), ObjectNode.class)
        .put("data-sequence-number", file.dataSequenceNumber())
        .put("file-sequence-number", file.fileSequenceNumber());
  }
}
