package dev.tarn.engine.merge;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Expectation;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.ancestry.Link;
import dev.tarn.catalog.ancestry.Linking;
import dev.tarn.common.Column;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.duck.ListedRows;
import dev.tarn.engine.Notice;
import dev.tarn.engine.Result;
import dev.tarn.engine.command.Command;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.KeptTables;
import dev.tarn.engine.lineage.SessionLineage;
import dev.tarn.engine.query.Pipeline;
import dev.tarn.table.Transaction;
import dev.tarn.table.merge.Keep;
import dev.tarn.table.merge.Merge;
import dev.tarn.table.merge.Workspace;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Applies an origin's changes to a branch, as the changes of the session's transaction.
 *
 * @param target absent for the session's branch
 */
record BranchChange(Origin origin, Optional<String> target, Options options) implements Command {
  /** The state of the notice that there was nothing to do. */
  private static final String NO_DATA = "02000";

  @Override
  public Optional<List<Column>> describe(Context context) {
    return Optional.of(ConflictReport.COLUMNS).filter(unused -> options.dryRun());
  }

  @Override
  public Result execute(Context context) {
    enterTarget(context);
    List<List<@Nullable Object>> conflicts;
    try (Pipeline pipeline = new Pipeline(context);
        Workspace workspace = Workspaces.open(pipeline)) {
      conflicts = run(context, workspace);
    }
    return options.dryRun()
        ? Result.of(origin.tag(), new ListedRows(ConflictReport.COLUMNS, conflicts))
        : Result.done(origin.tag());
  }

  private void enterTarget(Context context) {
    if (target.filter(name -> !name.equals(context.session().ref().name())).isPresent()) {
      Ref ref =
          context
              .lake()
              .catalog()
              .refs()
              .find(target.get())
              .orElseThrow(
                  () ->
                      new TarnException(
                          ErrorCode.UNDEFINED_OBJECT,
                          "branch \"%s\" does not exist",
                          target.get()));
      context.requireAlone(origin.statement() + " for another branch than the session's");
      context.session().visit(ref);
    }
    Transaction transaction = context.transaction();
    transaction.requireWritable(ObjectId.ROOT);
    if (origin.merges()) {
      context.setMerging();
    }
    // Whoever may use the branches may look for conflicts.
    if (!options.dryRun()) {
      context.requireWritable(origin.statement(), ObjectId.ROOT);
    }
    List<Link> pending = Origin.pendingLinks(context);
    if (!pending.isEmpty() && (origin.merges() || pending.get(0).kind() == Link.Kind.MERGE)) {
      throw new TarnException(
              ErrorCode.ACTIVE_TRANSACTION,
              "a transaction that merges a branch cannot merge, pick, revert or restore besides")
          .withHint("COMMIT first.");
    }
    options
        .expected()
        .ifPresent(commit -> context.lake().catalog().refs().requireAt(transaction.ref(), commit));
  }

  /** Returns a dry run's conflicts. */
  private List<List<@Nullable Object>> run(Context context, Workspace workspace) {
    Transaction transaction = context.transaction();
    String deed = origin.deed(transaction.ref().name());
    Optional<Origin.Proposal> proposal = origin.propose(context, workspace);
    Optional<Merge> planned = proposal.map(found -> plan(context, found, options.keep()));
    planned.ifPresent(merge -> tellSpared(context, merge));
    if (options.keep().equals(Optional.of(Keep.TARGET))) {
      planned
          .filter(merge -> merge.conflicts().isEmpty())
          .ifPresent(
              merge ->
                  DiscardRights.require(
                      context,
                      merge,
                      () -> plan(context, proposal.orElseThrow(), Optional.empty())));
    }
    if (planned.filter(merge -> !merge.conflicts().isEmpty()).isPresent()) {
      // The first commit that a merge keeps is its source.
      boolean showsBase =
          !origin.merges()
              || BaseRights.isOpen(
                  context, proposal.orElseThrow().kept().get(0), transaction.snapshot());
      ConflictReport report = new ConflictReport(context, planned.get(), showsBase);
      if (!options.dryRun()) {
        new ObjectRights(context, planned.get()).require();
        throw report.failure(deed);
      }
      return report.rows();
    } else if (planned.filter(merge -> origin.merges() || !merge.steps().isEmpty()).isEmpty()) {
      context.notice(
          new Notice(
              Notice.Severity.NOTICE,
              NO_DATA,
              "there is no need to " + deed + ", which would change nothing"));
    } else if (options.dryRun()) {
      rehearse(context, planned.get());
    } else {
      new Application(context, planned.get()).run();
      record(context, proposal.orElseThrow(), planned.get());
    }
    return List.of();
  }

  private Merge plan(Context context, Origin.Proposal proposal, Optional<Keep> keep) {
    return proposal
        .comparison()
        .into(
            context.transaction(),
            new Merge.Options(
                keep,
                origin.undoes(),
                table -> !RowRights.areUnlimited(context, table),
                // Another branch has only a copy of a kept table, which may follow main.
                table ->
                    context.transaction().ref().name().equals(Ref.MAIN)
                        && KeptTables.otherKeeper(context, table).isPresent()));
  }

  private static void tellSpared(Context context, Merge merge) {
    for (Entry table : merge.spared()) {
      String subject =
          context.rights().mayKnow(table)
              ? KeptTables.describe(
                  table, KeptTables.otherKeeper(context, table.id()).orElseThrow())
              : "another user's table is kept by a pipeline";
      context.notice(
          new Notice(Notice.Severity.WARNING, "01000", subject + ", and is left as it is"));
    }
  }

  /**
   * Rights, policies and views are checked on the result, so a dry run makes it and takes it back.
   */
  private void rehearse(Context context, Merge merge) {
    Transaction transaction = context.transaction();
    transaction.requireWritable(ObjectId.ROOT);
    if (origin.merges()) {
      context.rights().require(Privilege.WRITE, transaction.ref());
    } else {
      Optional<?> unused = context.rights().requireDirectWrite(transaction.ref());
    }
    Transaction.Savepoint objects = transaction.savepoint();
    Rules rules = context.rules();
    SessionLineage lineage = context.session().lineage();
    try {
      new Application(context, merge).run();
    } finally {
      transaction.rollbackTo(objects);
      context.change(rules);
      context.session().trace(lineage);
    }
  }

  /**
   * A later merge looks only at the objects that this commit names, even if its transaction puts
   * them back.
   */
  private void record(Context context, Origin.Proposal proposal, Merge merge) {
    Transaction transaction = context.transaction();
    Ref ref = transaction.ref();
    options
        .expected()
        .ifPresent(commit -> transaction.attach(new Expectation(ref.name(), commit), Set.of()));
    transaction.attach(
        new Linking(ref.branch().orElseThrow(), ref.commit(), proposal.links(), proposal.kept()),
        merge.steps().stream().map(step -> step.after().id()).collect(toSet()));
    options.message().ifPresent(context.session()::describe);
  }
}
