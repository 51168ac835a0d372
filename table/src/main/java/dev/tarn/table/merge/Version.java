package dev.tarn.table.merge;

import dev.tarn.catalog.Entry;
import dev.tarn.table.Table;
import dev.tarn.table.View;
import dev.tarn.table.schema.DefinitionMerge;

/** A live object as one side has it. */
record Version(Side side, Entry entry) {
  Table table() {
    return side.tables().apply(entry);
  }

  View view() {
    return side.views().apply(entry);
  }

  boolean isNamedLike(Version other) {
    return entry.isNamed(other.entry.parent(), other.entry.name());
  }

  /** Whether no query could tell the other's content from this one's, which may have led to it. */
  boolean hasContentOf(Version later, Workspace workspace) {
    return switch (entry.kind()) {
      case SCHEMA -> entry.version().equals(later.entry.version());
      case VIEW -> ViewContent.of(this, workspace).equals(ViewContent.of(later, workspace));
      case TABLE ->
          DefinitionMerge.areSame(table().metadata(), later.table().metadata())
              && Difference.between(this, later, workspace).isNone();
    };
  }

  /** Whether restoring this table would leave a later one as it is. No restore lowers a format. */
  boolean isRestoredIn(Version later, Workspace workspace) {
    return table().metadata().formatVersion() <= later.table().metadata().formatVersion()
        && DefinitionMerge.areSameButForFormat(table().metadata(), later.table().metadata())
        && Difference.between(this, later, workspace).isNone();
  }
}
