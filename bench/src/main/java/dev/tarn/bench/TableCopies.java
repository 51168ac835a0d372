package dev.tarn.bench;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.Change;
import dev.tarn.catalog.CommitOutcome;
import dev.tarn.catalog.CommitRequest;
import dev.tarn.catalog.Database;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.OperationId;
import dev.tarn.catalog.Ref;
import java.time.Clock;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Makes a lake of many tables out of one that has a few, which are named from t0 on. */
final class TableCopies {
  static final int FEW = 10;

  private static final int TABLES_PER_COMMIT = 2000;

  private TableCopies() {}

  /** Adds copies of t0 through the catalog, as another node would, but thousands to a commit. */
  static void fill(TarnProgram tarn, String schemaName, long total) {
    String url = tarn.environment().get("TARN_METADATA");
    try (Catalog catalog =
        Catalog.open(
            url == null
                ? Database.sqlite(tarn.lake().resolve("metadata.db"))
                : Database.postgres(url),
            Clock.systemUTC())) {
      Ref main = catalog.refs().find(Ref.MAIN).orElseThrow();
      ObjectId schema =
          catalog.at(main.commit()).find(ObjectId.ROOT, schemaName).orElseThrow().id();
      Entry model = catalog.at(main.commit()).find(schema, "t0").orElseThrow();
      byte[] document = catalog.document(model.version()).orElseThrow();
      for (long count = FEW; count < total; ) {
        List<Change> changes = new ArrayList<>();
        Map<String, byte[]> documents = new HashMap<>();
        for (; count < total && changes.size() < TABLES_PER_COMMIT; count++) {
          String version =
              model.version().replaceFirst("[^/]+/metadata/", UUID.randomUUID() + "/metadata/");
          changes.add(
              Change.of(
                  Optional.empty(),
                  new Entry(
                      catalog.newObjectId(),
                      Entry.Kind.TABLE,
                      schema,
                      "t" + count,
                      version,
                      false)));
          documents.put(version, document);
        }
        CommitOutcome outcome =
            catalog.commit(
                new CommitRequest(
                    OperationId.random(),
                    main.branch().orElseThrow(),
                    "admin",
                    "Fill",
                    changes,
                    documents,
                    List.of()));
        if (!(outcome instanceof CommitOutcome.Applied)) {
          throw new IllegalStateException("could not fill the lake: " + outcome);
        }
      }
    }
  }
}
