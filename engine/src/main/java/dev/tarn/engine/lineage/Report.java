package dev.tarn.engine.lineage;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.catalog.lineage.Derivation;
import dev.tarn.catalog.lineage.Edge;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.Notice;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.context.SessionState;
import dev.tarn.engine.govern.Labels;
import dev.tarn.engine.govern.Recursion;
import dev.tarn.table.Table;
import dev.tarn.table.schema.TableColumn;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;

/**
 * What another engine says that it wrote into a table. Since labels only add restrictions, a false
 * report can do no more than a write could.
 *
 * @param read the tables that the job read
 */
public record Report(String job, Ref branch, Table target, Set<ObjectId> read, List<Link> links) {
  private static final String ORIGIN = "OpenLineage";
  private static final int MAX_ATTEMPTS = 20;

  /** Says that a source's values reach the target. A column's name may go on to a field's. */
  public record Link(String column, Table source, String sourceColumn) {}

  public void requireWriter(Resources lake, Rights rights) {
    if (branch.isTag()) {
      throw new TarnException(ErrorCode.READ_ONLY, "tag \"%s\" is read-only", branch.name());
    }
    rights.require(Privilege.WRITE, branch);
    if (!rights.holds(Privilege.UPDATE, target.entry())) {
      rights.require(Privilege.INSERT, target.entry());
    }
    GainedLabels labels = labels(rights);
    leaveOffCircular(labels, lake, rights.rules());
    labels.requireAllowed(lake.catalog(), rights, rights.rules());
  }

  /** Tells of the labels that do not follow. */
  public List<String> warnings(Resources lake, Rights rights) {
    return leaveOffCircular(labels(rights), lake, rights.rules());
  }

  private static List<String> leaveOffCircular(GainedLabels labels, Resources lake, Rules rules) {
    return labels.leaveOffCircular(rules, () -> Recursion.of(lake.warehouse(), rules));
  }

  /** The labels come first, since they are what protects. To do it twice changes nothing. */
  public void record(Resources lake, Rights rights, Actor sender) {
    gain(lake, rights, sender);
    derivation(rights, ORIGIN)
        .ifPresent(
            found ->
                lake.catalog()
                    .lineage()
                    .record(Generations.writer(lake.warehouse(), branch, List.of(found))));
  }

  /**
   * Makes it part of the transaction that takes in the rows. {@code origin} is the kind of
   * statement.
   */
  public void trace(Context context, String origin) {
    GainedLabels labels = labels(context.rights());
    labels.leaveOffCircular(context);
    labels.requireAllowed(context.lake().catalog(), context.rights(), context.rules());
    labels
        .described(context.rules(), target.entry().name())
        .forEach(gain -> context.notice(Notice.of(gain)));
    labels.gainedIn(context.rules()).ifPresent(context::change);
    SessionState session = context.session();
    derivation(context.rights(), origin)
        .ifPresent(found -> session.trace(session.lineage().with(found)));
  }

  private Optional<Derivation> derivation(Rights rights, String origin) {
    ObjectId id = target.entry().id();
    Set<Edge> edges = new HashSet<>();
    read.forEach(source -> edges.add(Edge.ofTable(source)));
    forEachLink(
        rights,
        (into, from) -> {
          edges.add(
              new Edge(
                  target.definition().find(into.get(0)).orElseThrow().id(),
                  from.table(),
                  from.column()));
          edges.add(Edge.ofTable(from.table()));
        });
    edges.removeIf(edge -> edge.isLoopOf(id));
    return edges.isEmpty()
        ? Optional.empty()
        : Optional.of(
            new Derivation(id, Generations.of(target), false, origin, Optional.of(job), edges));
  }

  private GainedLabels labels(Rights rights) {
    GainedLabels labels = new GainedLabels(target);
    forEachLink(rights, (into, from) -> labels.add(into, from.labels()));
    return labels;
  }

  private void forEachLink(Rights rights, BiConsumer<List<String>, Source> action) {
    for (Link link : links) {
      Optional<List<String>> into = path(target, link.column());
      Optional<List<String>> from = path(link.source(), link.sourceColumn());
      if (into.isPresent() && from.isPresent()) {
        action.accept(
            into.get(),
            GainedLabels.source(
                Labels.of(rights.rules(), link.source()), link.source(), from.get(), false));
      }
    }
  }

  private void gain(Resources lake, Rights rights, Actor sender) {
    Catalog catalog = lake.catalog();
    GainedLabels labels = labels(rights);
    for (int attempt = 1; ; attempt++) {
      try {
        Rules current = catalog.access().current();
        leaveOffCircular(labels, lake, current);
        labels.requireAllowed(catalog, rights, current);
        String gains = String.join("; ", labels.described(current, target.entry().name()));
        labels
            .gainedIn(current)
            .ifPresent(
                rules ->
                    catalog.audit().change(rules.edits(), sender, "by reported lineage, " + gains));
        return;
      } catch (TarnException failure) {
        if (failure.code() != ErrorCode.SERIALIZATION_FAILURE || attempt == MAX_ATTEMPTS) {
          throw failure;
        }
      }
    }
  }

  /**
   * Engines differ in the case of names, and write a field after a dot. Of a field that the table
   * lacks, its column counts.
   */
  private static Optional<List<String>> path(Table table, String name) {
    List<String> parts = List.of(name.split("\\.", -1));
    return column(table, name)
        .map(List::of)
        .or(() -> Optional.of(parts).filter(table::hasField))
        .or(() -> column(table, parts.get(0)).map(List::of));
  }

  private static Optional<String> column(Table table, String name) {
    return table
        .definition()
        .find(name)
        .or(
            () ->
                table.definition().columns().stream()
                    .filter(column -> column.name().equalsIgnoreCase(name))
                    .findFirst())
        .map(TableColumn::name);
  }
}
