package dev.tarn.pipeline.mirror.postgres;

import dev.tarn.common.SqlType;
import dev.tarn.pipeline.define.Specs;
import dev.tarn.pipeline.mirror.source.Fill;
import dev.tarn.pipeline.mirror.source.SourceColumn;
import java.util.List;

/**
 * A live column as the source's catalog has it.
 *
 * @param version the transaction that last changed its definition
 * @param labels of its enum, the oldest first
 */
record Attribute(
    int number,
    String name,
    long type,
    int modifier,
    long version,
    boolean generated,
    SqlType inLake,
    List<String> labels,
    Fill fill) {
  /** What a mirror stores of it, to tell later what happened meanwhile. */
  record Notes(long type, int modifier, long version, int labels, int labelsHash) {
    static Notes of(SourceColumn column) {
      return Specs.read(column.notes(), Notes.class);
    }
  }

  SourceColumn column(String nameThen) {
    return new SourceColumn(
        String.valueOf(number),
        nameThen,
        inLake,
        fill,
        Specs.write(new Notes(type, modifier, version, labels.size(), labels.hashCode())));
  }

  /** Labels may have been added, but a renamed one changes rows without a word in the log. */
  boolean keepsLabelsOf(Notes old) {
    return labels.size() >= old.labels()
        && labels.subList(0, old.labels()).hashCode() == old.labelsHash();
  }
}
