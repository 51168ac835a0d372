package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.table.schema.DefinitionMerge;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One object as a base and a source have it, at least one of which does. */
public final class ObjectDifference {
  private final Workspace workspace;
  private final Optional<Version> before;
  private final Optional<Version> after;

  ObjectDifference(Workspace workspace, Optional<Version> before, Optional<Version> after) {
    this.workspace = workspace;
    this.before = before;
    this.after = after;
  }

  public Optional<Entry> before() {
    return before.map(Version::entry);
  }

  public Optional<Entry> after() {
    return after.map(Version::entry);
  }

  /** Whether both have it, under definitions that differ. */
  public boolean isRedefined() {
    if (before.isEmpty() || after.isEmpty()) {
      return false;
    }
    return before.get().entry().kind() == Entry.Kind.TABLE
        ? !DefinitionMerge.areSame(before.get().table().metadata(), after.get().table().metadata())
        : !before.get().hasContentOf(after.get(), workspace);
  }

  /** The base's entry and the source's, as far as they have one. */
  public List<Entry> entries() {
    return Stream.concat(before().stream(), after().stream()).toList();
  }

  /** The source's entry, or the base's if the source has dropped it. */
  public Entry latest() {
    return after().or(this::before).orElseThrow();
  }

  /** The name of the schema of {@link #latest}. A schema is its own. */
  public String latestSchema() {
    return schemaOf(after.or(() -> before).orElseThrow());
  }

  public Optional<String> earlierSchema() {
    return before.map(ObjectDifference::schemaOf);
  }

  private static String schemaOf(Version version) {
    Entry entry = version.entry();
    return entry.kind() == Entry.Kind.SCHEMA
        ? entry.name()
        : version.side().objects().entry(entry.parent()).orElseThrow().name();
  }

  /** Whether both have it, under different names or in different schemas. */
  public boolean isRenamed() {
    return before.isPresent() && after.isPresent() && !before.get().isNamedLike(after.get());
  }

  /** For a table. */
  public RowDifference rows() {
    return new RowDifference(workspace, before, after);
  }
}
