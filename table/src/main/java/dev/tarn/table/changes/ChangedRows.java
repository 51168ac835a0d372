package dev.tarn.table.changes;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;

import dev.tarn.common.SqlType;
import dev.tarn.duck.DuckSession;
import dev.tarn.duck.plan.Demand;
import dev.tarn.table.Warehouse;
import dev.tarn.table.changes.Stage.Source;
import dev.tarn.table.scan.LiveFile;
import dev.tarn.table.scan.RowLineage;
import dev.tarn.table.scan.RowRanges;
import dev.tarn.table.scan.Scan;
import dev.tarn.table.scan.Sources;
import dev.tarn.table.schema.TableColumn;
import dev.tarn.table.tail.TailValues;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.types.Types.NestedField;
import org.roaringbitmap.RoaringBitmap;

/**
 * SQL for a feed's rows, in no order: the columns that were asked for, and then the feed's own. It
 * is valid in one session until this is closed.
 */
public final class ChangedRows implements Changes.Opened {
  /** So many large files get a read each, which skips the row groups that hold no change. */
  private static final int MAX_SEPARATE_READS = 32;

  private final Warehouse warehouse;
  private final DuckSession session;
  private final Shape shape;
  private final Stage stage;
  private final List<Scan> scans = new ArrayList<>();
  private final String sql;
  private int separateReads;

  /** What files must share to be read together. */
  private record Kind(boolean whole, TableMetadata reader, Optional<String> alone) {}

  ChangedRows(
      Warehouse warehouse,
      DuckSession session,
      Shape shape,
      Stage stage,
      Netting netting,
      Demand demand) {
    this.warehouse = warehouse;
    this.session = session;
    this.shape = shape;
    this.stage = stage;
    Set<String> wanted =
        netting.shown().stream()
            .filter(column -> demand.includes(column.name()))
            .map(Netting::nameOf)
            .collect(toSet());
    Demand asked = new Demand(Optional.of(wanted), Long.MAX_VALUE, demand.runs());
    Demand whole = demand.runs() ? Demand.ALL : Demand.ALL.onlyPlanned();
    try {
      List<String> parts = new ArrayList<>();
      // Only the rows of a commit that both adds and removes are compared, and so read whole.
      rows(false, asked).map(netting::asTheyAre).ifPresent(parts::add);
      rows(true, whole).map(netting::netted).ifPresent(parts::add);
      sql = parts.isEmpty() ? netting.none() : union(parts);
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  @Override
  public String sql() {
    return sql;
  }

  /** Every column of the rows of one kind of commit, and their {@link Stage#TAGS}. */
  private Optional<String> rows(boolean mixed, Demand demand) {
    List<String> reads = new ArrayList<>();
    stage.loose(mixed).forEach(texts -> reads.add(decoded(texts)));
    Map<Kind, List<Source>> kinds = new LinkedHashMap<>();
    for (Source source : stage.sources(mixed)) {
      kinds.computeIfAbsent(kindOf(source), unused -> new ArrayList<>()).add(source);
    }
    kinds.forEach((kind, sources) -> reads.add(marked(kind, sources, demand)));
    return reads.isEmpty() ? Optional.empty() : Optional.of(union(reads));
  }

  private Kind kindOf(Source source) {
    boolean alone =
        RowRanges.isSparse(source.positions().getLongCardinality(), source.file().recordCount())
            && separateReads++ < MAX_SEPARATE_READS;
    return new Kind(
        source.whole(),
        source.reader(),
        Optional.of(source.file().location()).filter(unused -> alone));
  }

  private String decoded(Stage.Texts texts) {
    StringJoiner values =
        new StringJoiner(", ", "SELECT ", ", " + Stage.TAGS + " FROM " + texts.table().name());
    for (int i = 0; i < shape.columns().size(); i++) {
      TableColumn column = shape.columns().get(i);
      NestedField field = texts.fields().get(i);
      String value =
          column.type() instanceof SqlType.Other
              ? "NULL"
              : TailValues.decodeSql(Stage.textOf(field), field);
      values.add(
          "CAST(" + value + " AS " + Netting.typeOf(column) + ") AS " + Netting.nameOf(column));
    }
    return values.toString();
  }

  /** The files' rows, each as often as a mark names it. */
  private String marked(Kind kind, List<Source> sources, Demand demand) {
    Map<String, Source> byLocation =
        sources.stream().collect(toMap(source -> source.file().location(), source -> source));
    Function<String, Source> sourceAt = location -> requireNonNull(byLocation.get(location));
    List<TableColumn> columns = new ArrayList<>();
    for (TableColumn column : shape.columns()) {
      int id = kind.reader().schema().columns().get(columns.size()).fieldId();
      columns.add(
          new TableColumn(
              id,
              Netting.nameOf(column),
              column.type(),
              false,
              Optional.empty(),
              Optional.empty()));
    }
    Scan scan =
        warehouse
            .scanBuilder(kind.reader(), columns, RowLineage.IDS)
            .build(
                Sources.of(sources.stream().map(source -> LiveFile.of(source.file())).toList()),
                file ->
                    RoaringBitmap.flip(
                        sourceAt.apply(file.location()).positions(), 0L, file.data().recordCount()),
                0,
                demand,
                session.cancellation());
    scans.add(scan);
    session.onFailure(scan::explain);
    String numbers =
        LongStream.range(0, sources.size())
            .mapToObj(place -> String.valueOf(sourceAt.apply(scan.sourceOf(place << 32)).number()))
            .collect(joining(", ", "[", "]"));
    String named =
        kind.whole()
            ? "%1$s >> 32 = place"
            : "%1$s >> %2$d = (place << (32 - %2$d)) + block AND (bits >> (%1$s & 63)) & 1 = 1";
    return """
        SELECT %s, %s FROM (%s) JOIN (
          SELECT * FROM %s JOIN (SELECT unnest(%s) AS source, unnest(range(%d)) AS place) USING (source)
        ) ON %s"""
        .formatted(
            columns.stream().map(TableColumn::name).collect(joining(", ")),
            Stage.TAGS,
            scan.sql(),
            stage.marks(),
            numbers,
            sources.size(),
            named.formatted(Scan.ROW, Stage.BLOCK_BITS));
  }

  private static String union(List<String> reads) {
    return reads.stream().collect(joining(") UNION ALL (", "(", ")"));
  }

  @Override
  public void close() {
    scans.forEach(Scan::close);
  }
}
