package dev.tarn.pipeline.mirror;

import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.retention.Reading;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.Quoting;
import dev.tarn.common.TarnException;
import dev.tarn.pipeline.mirror.source.Source;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import dev.tarn.pipeline.mirror.state.Mapping;
import dev.tarn.pipeline.mirror.state.MirrorSpec;
import dev.tarn.pipeline.mirror.state.MirrorState;
import dev.tarn.pipeline.mirror.state.MirroredTable;
import dev.tarn.pipeline.mirror.state.SourceName;
import dev.tarn.pipeline.mirror.tables.Enrolment;
import dev.tarn.pipeline.run.Assignment;
import dev.tarn.pipeline.run.OwnerSession;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Keeps a mirror's tables in step with the tables that its source has now. */
record Roster(Assignment assignment, OwnerSession session, Source source) {
  /** Whether the source may come to have a table that the mirror should follow, and does not. */
  boolean isOpen(List<MirroredTable> tables) {
    return spec().wholeSchema().isPresent() || tables.stream().anyMatch(Roster::mayBeReplaced);
  }

  private static boolean mayBeReplaced(MirroredTable table) {
    return table.phase() == MirroredTable.Phase.DROPPED
        || table.phase() == MirroredTable.Phase.COPYING
        || !table.wanted().equals(SourceName.of(table.shape()));
  }

  /** The source's tables in the schemas that the mirror may look for one in. */
  List<SourceTable> look(List<MirroredTable> tables) {
    List<SourceTable> known =
        tables.stream()
            .filter(table -> table.phase() != MirroredTable.Phase.DROPPED)
            .map(MirroredTable::shape)
            .toList();
    return Stream.concat(
            spec().wholeSchema().stream(),
            tables.stream().filter(Roster::mayBeReplaced).map(table -> table.wanted().schema()))
        .distinct()
        .flatMap(schema -> tablesIn(schema, known).stream())
        .toList();
  }

  private List<SourceTable> tablesIn(String schema, List<SourceTable> known) {
    try {
      return source.tables(schema, known);
    } catch (TarnException failure) {
      if (failure.code() != ErrorCode.UNDEFINED_SCHEMA) {
        throw failure;
      }
      return List.of();
    }
  }

  /** Lets tables join, or take the place of one whose name they have. Returns the stored state. */
  MirrorState update(MirrorState before, List<SourceTable> found) {
    MirrorState state = before;
    List<MirroredTable> tables = before.tables();
    Set<String> followed =
        tables.stream()
            .filter(table -> table.phase() != MirroredTable.Phase.DROPPED)
            .map(table -> table.shape().id())
            .collect(toSet());
    Map<SourceName, MirroredTable> byName =
        tables.stream()
            .collect(toMap(MirroredTable::wanted, table -> table, (earlier, later) -> later));
    List<MirrorState.LeftOut> leftOut = new ArrayList<>();
    for (SourceTable shape :
        found.stream().filter(table -> !followed.contains(table.id())).toList()) {
      MirroredTable namesake = byName.get(SourceName.of(shape));
      try {
        // Of a namesake that still streams, the feed will tell that it was dropped or renamed.
        if (namesake != null && mayBeReplaced(namesake)) {
          state = replace(state, namesake, shape);
        } else if (namesake == null
            && spec().wholeSchema().equals(Optional.of(shape.schema()))
            && !spec().leftAlone().contains(shape.name())) {
          state = enrol(state, shape);
        }
      } catch (TarnException failure) {
        if (Stream.of("0A", "2B", "3F", "42", "54", "55")
            .noneMatch(failure.code().sqlState()::startsWith)) {
          throw failure;
        }
        leftOut.add(
            new MirrorState.LeftOut(
                SourceName.of(shape),
                failure.getMessage() + failure.hint().map(hint -> ". " + hint).orElse("")));
      }
    }
    return leftOut.equals(state.leftOut()) ? state : store(state.withLeftOut(leftOut));
  }

  private MirrorState replace(MirrorState state, MirroredTable table, SourceTable shape) {
    Rules rules = assignment.lake().resources().catalog().access().current();
    boolean masked =
        table
            .ids()
            .map(id -> Guards.of(rules, id))
            .anyMatch(guards -> !guards.masks().isEmpty() || !guards.labels().isEmpty());
    for (SourceColumn column : table.mapping().perhapsRenamedIn(shape)) {
      if (masked || table.mapping().excluded().contains(column.id())) {
        throw new TarnException(
                ErrorCode.WRONG_STATE,
                "the new table %s lacks column \"%s\" and has another, which could escape EXCEPT or a mask",
                shape.title(),
                column.name())
            .withHint(
                "Give it a column of that name, or drop the table from the mirror and add it again.");
      }
    }
    MirroredTable successor = table.succeededBy(shape);
    source.requireFit(shape, successor.mapping().needsWholeOldRows());
    return store(state.with(successor));
  }

  private MirrorState enrol(MirrorState state, SourceTable shape) {
    // What is likely to fail at every look does so before a statement is logged for it.
    source.requireFit(shape, Mapping.of(shape, Set.of(), List.of()).needsWholeOldRows());
    requireFree(shape);
    return session
        .perform(
            "MIRROR "
                + Quoting.identifier(assignment.pipeline().name())
                + " ADD TABLE "
                + shape.title(),
            context -> {
              MirrorState more =
                  state.with(
                      new Enrolment(context, assignment.pipeline())
                          .enrol(source, shape, Enrolment.Wish.NONE, false));
              more.attachTo(context);
              return more;
            })
        .stored();
  }

  private void requireFree(SourceTable shape) {
    Catalog catalog = assignment.lake().resources().catalog();
    try (Reading reading = catalog.readers().begin()) {
      Ref main = catalog.refs().find(Ref.MAIN).orElseThrow();
      reading.startAt(main.commit());
      if (Stream.concat(Stream.of(spec().target()), spec().history().stream())
          .anyMatch(
              schema ->
                  catalog.at(main.commit()).find(new ObjectId(schema), shape.name()).isPresent())) {
        throw new TarnException(
                ErrorCode.DUPLICATE_TABLE, "the lake has a relation \"%s\" already", shape.name())
            .withHint(
                "Drop or rename that one, or run ALTER MIRROR %s ADD TABLE %s AS another_name.",
                Quoting.identifierIfNeeded(assignment.pipeline().name()), shape.title());
      }
    }
  }

  private MirrorState store(MirrorState state) {
    assignment.advance(state.step());
    return state.stored();
  }

  private MirrorSpec spec() {
    return MirrorSpec.of(assignment.pipeline());
  }
}
