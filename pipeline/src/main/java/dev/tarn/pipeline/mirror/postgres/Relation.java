package dev.tarn.pipeline.mirror.postgres;

import static java.util.stream.Collectors.toMap;

import dev.tarn.common.Quoting;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import dev.tarn.pipeline.mirror.source.SourceTable;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A table as the source's catalog has it at one moment.
 *
 * @param origin tells its database from any other, such as one restored from a dump, in which the
 *     same numbers stand for other tables and columns
 * @param lastNumber the highest that any of its columns has had
 * @param membership changes when it leaves the mirror's publication, and is 0 outside of it
 * @param parts itself first, then its partitions
 */
record Relation(
    long oid,
    String origin,
    String schema,
    String name,
    int lastNumber,
    long membership,
    List<Attribute> attributes,
    List<Part> parts) {
  /**
   * What a mirror stores of it, to tell later what happened meanwhile.
   *
   * @param lastNumber no column with a higher number had been added
   * @param parts by oid
   */
  record Notes(int lastNumber, long membership, Map<Long, Storage> parts) {
    static Notes of(SourceTable table) {
      return Specs.read(table.notes(), Notes.class);
    }
  }

  /** See {@link Part}. */
  record Storage(long file, long attached) {}

  Part root() {
    return parts.get(0);
  }

  boolean isPartitioned() {
    return !root().holdsRows();
  }

  /** For a statement that must leave out the tables that inherit from it. */
  String alone() {
    return (isPartitioned() ? "" : "ONLY ")
        + Quoting.identifier(schema)
        + "."
        + Quoting.identifier(name);
  }

  /** The parts whose replica identity counts. Without partitions, its own has to do. */
  List<Part> leaves() {
    List<Part> leaves = parts.stream().filter(Part::holdsRows).toList();
    return leaves.isEmpty() ? List.of(root()) : leaves;
  }

  /** The log has no generated columns. */
  List<Attribute> logged() {
    return attributes.stream().filter(attribute -> !attribute.generated()).toList();
  }

  Optional<Attribute> attribute(int number) {
    return attributes.stream().filter(attribute -> attribute.number() == number).findAny();
  }

  boolean logsWholeRows() {
    return leaves().stream().allMatch(Part::logsWholeRows);
  }

  /**
   * The ids of the columns that identify a row in all parts, if the log always has their values.
   */
  List<String> key() {
    List<String> names = root().key();
    List<String> ids =
        names.stream()
            .flatMap(
                column -> logged().stream().filter(attribute -> attribute.name().equals(column)))
            .map(attribute -> String.valueOf(attribute.number()))
            .toList();
    boolean sent =
        leaves().stream()
            .allMatch(
                part ->
                    part.logsWholeRows() || (part.hasIdentity() && part.key().containsAll(names)));
    return sent && ids.size() == names.size() ? ids : List.of();
  }

  /** Whether the source can publish it without harm, and a mirror can tell which row changed. */
  boolean canBeFollowed() {
    return (logsWholeRows() || !key().isEmpty()) && leaves().stream().allMatch(Part::logged);
  }

  Map<Long, Storage> storage() {
    return parts.stream()
        .collect(toMap(Part::oid, part -> new Storage(part.file(), part.attached())));
  }

  SourceTable table() {
    return table(
        schema,
        name,
        logged().stream().map(attribute -> attribute.column(attribute.name())).toList(),
        lastNumber);
  }

  /** As it was a while ago, when only names and columns differed. */
  SourceTable table(
      String schemaThen, String nameThen, List<SourceColumn> columns, int lastNumberThen) {
    return new SourceTable(
        id(),
        schemaThen,
        nameThen,
        columns,
        key(),
        logsWholeRows(),
        Specs.write(new Notes(lastNumberThen, membership, storage())));
  }

  String id() {
    return oid + "@" + origin;
  }

  static long oidOf(SourceTable table) {
    return Long.parseLong(table.id().substring(0, table.id().indexOf('@')));
  }
}
