package dev.tarn.engine.compute;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tarn.catalog.BranchOptions;
import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.compute.Compute;
import dev.tarn.catalog.compute.Jobs;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Heartbeat;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.JobTokens;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Names;
import dev.tarn.federation.spark.SparkPlan;
import dev.tarn.federation.spark.SparkSession;
import dev.tarn.federation.spark.SparkText;
import dev.tarn.table.Table;
import dev.tarn.table.TemporaryObjects;
import dev.tarn.table.Transaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session of Spark on a branch that nobody else can use. Closing it drops that, and ends its
 * token.
 */
public final class SparkJob implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SparkJob.class);
  private static final Set<String> MAY_WRITE_ROWS =
      Set.of("insert", "create", "replace", "merge", "update", "with", "from");

  private final Context context;
  private final Catalog catalog;
  private final Compute compute;
  private final Ref branch;
  private final Heartbeat heartbeat;
  private final List<JobWrite> writes = new ArrayList<>();
  private Optional<SparkSession> spark = Optional.empty();

  /**
   * Where a job begins.
   *
   * @param schema in which Spark looks for a table whose name has none
   * @param kept a table that it may write although a pipeline keeps it
   */
  public record Start(
      Compute compute, CatalogSnapshot snapshot, String schema, Optional<ObjectId> kept) {}

  private SparkJob(Context context, Compute compute, Ref branch) {
    this.context = context;
    this.catalog = context.lake().catalog();
    this.compute = compute;
    this.branch = branch;
    this.heartbeat =
        new Heartbeat(
            Jobs.TERM.dividedBy(10), () -> quietly(() -> catalog.jobs().renew(branch.name())));
  }

  /** It has the rights of the statement's user, whose reading keeps the snapshot. */
  public static SparkJob begin(Context context, Start start) {
    Catalog catalog = context.lake().catalog();
    ComputeOptions options = new ComputeOptions(start.compute().options());
    String url = catalogUrl(context, start.compute(), options);
    String name = Ref.JOB_PREFIX + UUID.randomUUID();
    catalog
        .refs()
        .createBranch(
            name,
            start.snapshot(),
            context.user(),
            new BranchOptions(false, Optional.of(catalog.clock().instant().plus(Jobs.TERM))),
            Optional.empty());
    SparkJob job = new SparkJob(context, start.compute(), catalog.refs().find(name).orElseThrow());
    try {
      String token =
          JobTokens.issue(
              catalog, new Jobs.Ticket(name, context.rights().role().id(), start.kept()));
      job.spark = Optional.of(options.connect(context, Set.of(token)));
      Map<String, String> settings = new HashMap<>(options.settings(context.lake().keys()));
      settings.putAll(SparkSettings.of(url, name, token, start.schema(), context.timeZone()));
      job.spark.get().configure(settings);
      return job;
    } catch (RuntimeException | Error failure) {
      job.close();
      throw failure;
    }
  }

  private static String catalogUrl(Context context, Compute compute, ComputeOptions options) {
    return options
        .catalogUrl()
        .or(context.lake()::catalogUrl)
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.WRONG_STATE,
                        "compute \"%s\" has no way to the lake, since this process serves no REST catalog",
                        compute.name())
                    .withHint(
                        "Name a server with ALTER COMPUTE … SET (catalog_url = 'http://host:8181/iceberg')."));
  }

  /** The first of the lake's schemas on the statement's search path. */
  public static String defaultSchema(Context context) {
    return context.names().searchPath().stream()
        .filter(
            schema -> !context.system().isSchema(schema) && !schema.equals(Names.TEMPORARY_SCHEMA))
        .findFirst()
        .orElse("public");
  }

  /** Commits a change to its branch, as Tarn itself. */
  void prepare(Consumer<Transaction> change) {
    try (TemporaryObjects none = new TemporaryObjects(context.lake().warehouse())) {
      Transaction transaction = new Transaction(context.lake().warehouse(), ref(), none);
      try {
        change.accept(transaction);
        transaction.commit(
            context.user(), "Prepare a job for compute " + compute.name(), context.cancellation());
      } finally {
        transaction.rollback();
      }
    }
  }

  /** Runs a statement of Spark SQL, and returns its plan if it is of a kind that writes rows. */
  @CanIgnoreReturnValue
  Optional<SparkPlan> run(String statement) {
    Optional<SparkPlan> plan =
        new SparkText(statement)
            .names().stream()
                .limit(1)
                .filter(verb -> MAY_WRITE_ROWS.contains(verb.toLowerCase(Locale.ROOT)))
                .map(
                    unused ->
                        new SparkPlan(
                            statement,
                            String.join(
                                "", spark.orElseThrow().texts("EXPLAIN EXTENDED " + statement))))
                .findAny();
    CatalogSnapshot before = head();
    spark.orElseThrow().execute(statement);
    writes.addAll(JobWrite.between(context.lake().warehouse(), before, head(), plan));
    return plan;
  }

  /** A flush for a load is no change. */
  boolean hasChangedSince(CatalogSnapshot earlier) {
    return catalog.ancestry().hasChanges(head().lineAfter(earlier));
  }

  /** What its statements have done to tables, in order. */
  List<JobWrite> writes() {
    return List.copyOf(writes);
  }

  Jobs.Reads reads() {
    Jobs.Reads reads = catalog.jobs().reads(branch.name());
    // They go with the branch.
    ref();
    return reads;
  }

  String branchName() {
    return branch.name();
  }

  String computeName() {
    return compute.name();
  }

  CatalogSnapshot head() {
    return catalog.at(ref().commit());
  }

  /** A table as the job has left it. */
  Table table(Entry table) {
    return context
        .lake()
        .warehouse()
        .table(
            head()
                .live(table.id())
                .orElseThrow(
                    () ->
                        new TarnException(
                            ErrorCode.EXTERNAL_FAILURE,
                            "the job has dropped table \"%s\"",
                            table.name())));
  }

  @CanIgnoreReturnValue
  private Ref ref() {
    return catalog
        .refs()
        .find(branch.branch().orElseThrow())
        .orElseThrow(
            () -> new TarnException(ErrorCode.CANCELED, "the job's branch has been dropped"));
  }

  /** What cannot be done now comes by itself, when the branch expires. */
  private static void quietly(Runnable bookkeeping) {
    try {
      bookkeeping.run();
    } catch (TarnException failure) {
      LOG.warn("Could not keep the books of a job: {}", failure.getMessage());
    }
  }

  @Override
  public void close() {
    heartbeat.close();
    quietly(() -> catalog.refs().drop(branch));
    spark.ifPresent(SparkSession::close);
  }
}
