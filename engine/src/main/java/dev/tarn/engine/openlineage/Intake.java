package dev.tarn.engine.openlineage;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.audit.Actor;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Resources;
import dev.tarn.engine.lineage.Report;
import dev.tarn.table.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Records what an event says of the tables that its sender may write. */
record Intake(Resources lake, Rights rights, Actor sender, KnownTables tables) {
  /**
   * Returns the outputs that it recorded, which never depend on the inputs. A run counts from its
   * start, so that labels can be there before the rows, and since a stream never completes.
   */
  List<Report> take(ReportedEvent event) {
    Map<DatasetName, Optional<Table>> inputs = new HashMap<>();
    for (ReportedEvent.Dataset input : event.inputs()) {
      inputs.put(input.name(), tables.find(input).map(KnownTables.Found::table));
    }
    List<Report> reports =
        event.outputs().stream()
            .flatMap(
                output ->
                    tables
                        .find(output.dataset())
                        .map(found -> report(event, output, found, inputs))
                        .stream())
            .toList();
    // Before a run is complete, a table that it creates is not there yet.
    if (reports.isEmpty()
        && !event.outputs().isEmpty()
        && event.state() == ReportedEvent.State.COMPLETE) {
      throw new TarnException(
              ErrorCode.INSUFFICIENT_PRIVILEGE,
              "no output of the event is a table that you may write")
          .withHint(
              "Name a table by its location, or as lake.schema.table. ?catalog= and ?branch= give another catalog's name and a branch.");
    }
    reports.forEach(report -> report.requireWriter(lake, rights));
    if (event.state() == ReportedEvent.State.FAIL || event.state() == ReportedEvent.State.ABORT) {
      return List.of();
    }
    reports.forEach(report -> report.record(lake, rights, sender));
    return reports;
  }

  private Report report(
      ReportedEvent event,
      ReportedEvent.Output output,
      KnownTables.Found target,
      Map<DatasetName, Optional<Table>> inputs) {
    List<Report.Link> links = new ArrayList<>();
    for (ReportedEvent.Link link : output.links()) {
      inputs
          .computeIfAbsent(
              link.source(),
              name ->
                  tables
                      .find(
                          new ReportedEvent.Dataset(name, List.of(), output.dataset().warehouse()))
                      .map(KnownTables.Found::table))
          .ifPresent(
              source -> links.add(new Report.Link(link.column(), source, link.sourceColumn())));
    }
    Set<ObjectId> read =
        event.inputs().stream()
            .flatMap(input -> requireNonNull(inputs.get(input.name())).stream())
            .map(table -> table.entry().id())
            .collect(toSet());
    return new Report(event.job(), target.ref(), target.table(), read, links);
  }
}
