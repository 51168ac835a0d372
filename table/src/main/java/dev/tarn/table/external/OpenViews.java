package dev.tarn.table.external;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tarn.catalog.Change;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Marks;
import dev.tarn.catalog.ObjectId;
import dev.tarn.table.ViewFiles;
import dev.tarn.table.Warehouse;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.rest.requests.CreateViewRequest;
import org.apache.iceberg.rest.requests.UpdateTableRequest;
import org.apache.iceberg.util.LocationUtil;
import org.apache.iceberg.view.ImmutableViewVersion;
import org.apache.iceberg.view.ViewMetadata;
import org.apache.iceberg.view.ViewMetadataParser;
import org.apache.iceberg.view.ViewProperties;

/** Views as other engines load and commit them. What an engine wrote is kept as written. */
public final class OpenViews {
  private final Warehouse warehouse;
  private final PropertyRules properties = new PropertyRules(true);

  /** A view's metadata file. */
  public record ServedView(String location, String json) {}

  public OpenViews(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  public ServedView load(Entry view) {
    return new ServedView(
        view.version(), new String(warehouse.documents().read(view.version()), UTF_8));
  }

  public ServedView create(
      Submission submission,
      Entry entry,
      CreateViewRequest request,
      String folder,
      boolean superuser) {
    Map<String, String> given = new HashMap<>(request.properties());
    given.keySet().removeAll(PropertyRules.own(given));
    ViewMetadata metadata =
        Updates.fromClient(
            () ->
                ViewMetadata.builder()
                    .setLocation(LocationUtil.stripTrailingSlash(folder))
                    .setProperties(given)
                    .setCurrentVersion(
                        ImmutableViewVersion.builder()
                            .from(request.viewVersion())
                            .versionId(1)
                            .build(),
                        request.schema())
                    .build());
    Confinement confinement = new Confinement(warehouse.storage(), metadata.location(), superuser);
    confinement.checkFolder(metadata.location());
    properties.check(Map.of(), given, confinement);
    submission.give(metadata.location());
    return submit(submission, Optional.empty(), entry, metadata);
  }

  /** Submits a metadata file as it lies, on a superuser's word. */
  public ServedView register(Submission submission, Entry entry, String location) {
    InputFile file = submission.files().newInputFile(location);
    ViewMetadata metadata =
        ForeignMetadata.parse(location, "view", () -> ViewMetadataParser.read(file));
    new Confinement(warehouse.storage(), metadata.location(), true)
        .checkFolder(metadata.location());
    submission.borrow(metadata.location());
    if (ForeignMetadata.isCompressed(location)
        || !PropertyRules.own(metadata.properties()).isEmpty()) {
      return submit(submission, Optional.empty(), entry, unbound(metadata));
    }
    return submit(
        submission,
        Optional.empty(),
        entry,
        new ServedView(location, new String(submission.files().read(location), UTF_8)));
  }

  public ServedView update(
      Submission submission, Entry entry, UpdateTableRequest request, boolean superuser) {
    ServedView served = load(entry);
    ViewMetadata base = ViewMetadataParser.fromJson(served.location(), served.json());
    ViewMetadata next =
        Updates.fromClient(
            () -> {
              request.requirements().forEach(requirement -> requirement.validate(base));
              ViewMetadata.Builder builder = ViewMetadata.buildFrom(base);
              request.updates().forEach(update -> update.applyTo(builder));
              return builder.build();
            });
    if (next.changes().isEmpty()) {
      return served;
    }
    Confinement confinement = new Confinement(warehouse.storage(), base.location(), superuser);
    if (!next.location().equals(base.location())) {
      confinement.checkFolder(next.location());
    }
    properties.check(base.properties(), next.properties(), confinement);
    return submit(
        submission,
        Optional.of(entry),
        entry,
        next.currentVersion().equals(base.currentVersion()) ? next : unbound(next));
  }

  /** Tarn's bindings belong to the text that Tarn wrote, in the lake where it wrote it. */
  private static ViewMetadata unbound(ViewMetadata metadata) {
    return ViewMetadata.buildFrom(metadata)
        .removeProperties(PropertyRules.own(metadata.properties()))
        .build();
  }

  private static ServedView submit(
      Submission submission, Optional<Entry> before, Entry entry, ViewMetadata metadata) {
    ServedView view =
        new ServedView(
            LocationUtil.stripTrailingSlash(
                    metadata
                        .properties()
                        .getOrDefault(
                            ViewProperties.WRITE_METADATA_LOCATION,
                            metadata.location() + "/metadata"))
                + "/"
                + UUID.randomUUID()
                + ".metadata.json",
            Updates.fromClient(() -> ViewMetadataParser.toJson(metadata)));
    submission.write(view.location(), view.json().getBytes(UTF_8));
    return submit(submission, before, entry, view);
  }

  private static ServedView submit(
      Submission submission, Optional<Entry> before, Entry entry, ServedView view) {
    Set<ObjectId> reads =
        Updates.fromClient(() -> ViewFiles.read(view.json().getBytes(UTF_8))).reads();
    submission.add(
        new Change(before, entry.withVersion(view.location()), reads, Marks.Allotment.NONE, 0, 0));
    return view;
  }
}
