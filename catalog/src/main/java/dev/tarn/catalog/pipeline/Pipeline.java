package dev.tarn.catalog.pipeline;

import dev.tarn.catalog.Attachment;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Conflict;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.compute.Placements;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import java.time.Instant;
import java.util.Locale;
import java.util.Optional;

/**
 * The definition of a mirror, pipe, stream, task or dynamic table.
 *
 * @param name unique in its kind. A dynamic table's is the id of its table, and a stream's is
 *     {@link #inSchema}.
 * @param revision rises with every change, and what ran under an earlier one can no longer commit
 * @param spec JSON, whose shape the kind decides
 */
public record Pipeline(
    PipelineId id,
    Kind kind,
    String name,
    long revision,
    boolean suspended,
    Instant createdAt,
    String spec) {

  public static final RuleBook<PipelineId, Pipeline> BOOK = new PipelineRows();
  static final RuleBook<Key, PipelineId> NAMES = new NameRows();

  /** The names of the constants are stored. */
  public enum Kind {
    MIRROR,
    PIPE,
    STREAM,
    TASK,
    DYNAMIC_TABLE;

    public String noun() {
      return name().toLowerCase(Locale.ROOT).replace('_', ' ');
    }
  }

  record Key(Kind kind, String name) {}

  public static Optional<Pipeline> named(Rules rules, Kind kind, String name) {
    return rules.find(NAMES, new Key(kind, name)).flatMap(id -> rules.find(BOOK, id));
  }

  /** What decides its owner, with whose rights it runs. */
  public Securable securable() {
    return kind == Kind.DYNAMIC_TABLE
        ? new Securable(Securable.Kind.TABLE, name)
        : new Securable(Securable.Kind.PIPELINE, Long.toString(id.value()));
  }

  /** Such as {@code mirror "shop"}. A dynamic table has no name of its own. */
  public String title() {
    return kind == Kind.DYNAMIC_TABLE
        ? "a dynamic table"
        : kind.noun() + " \"" + shownName() + "\"";
  }

  /** The name of a stream, which follows its schema through renames. */
  public static String inSchema(ObjectId schema, String name) {
    return schema.value() + "/" + name;
  }

  /** The name as its owner wrote it, without any schema. */
  public String shownName() {
    return kind == Kind.STREAM ? name.substring(name.indexOf('/') + 1) : name;
  }

  public Pipeline withSpec(String other) {
    return new Pipeline(id, kind, name, revision + 1, suspended, createdAt, other);
  }

  public Pipeline withName(String other) {
    return new Pipeline(id, kind, other, revision + 1, suspended, createdAt, spec);
  }

  public Pipeline withSuspended(boolean other) {
    return new Pipeline(id, kind, name, revision + 1, other, createdAt, spec);
  }

  /** The rules with this definition in place of any earlier one. Its name must be free. */
  public Rules addedTo(Rules rules) {
    return withoutName(rules)
        .with(NAMES, new Key(kind, name), Optional.of(id))
        .with(BOOK, id, Optional.of(this));
  }

  /** Its state and its runs go with the commit, and its tables become ordinary ones. */
  public Rules removedFrom(Rules rules) {
    return Placements.set(withoutName(rules), id, Optional.empty())
        .with(BOOK, id, Optional.empty());
  }

  private Rules withoutName(Rules rules) {
    return rules
        .find(BOOK, id)
        .map(earlier -> rules.with(NAMES, new Key(kind, earlier.name), Optional.empty()))
        .orElse(rules);
  }

  /** Rejects a commit once this revision has been altered, suspended or dropped. */
  public Attachment fence() {
    return new Attachment() {
      @Override
      public Optional<Conflict> check(Sql sql) {
        return isCurrent(sql) ? Optional.empty() : Optional.of(new Conflict.Aborted(changed()));
      }

      @Override
      public void write(Sql sql, CommitId commit) {
        // A fence only guards the commit.
      }
    };
  }

  boolean isCurrent(Sql sql) {
    return sql.number(
            "SELECT count(*) FROM pipelines WHERE id = ? AND revision = ?", id.value(), revision)
        > 0;
  }

  public TarnException changed() {
    return new TarnException(
        ErrorCode.CANCELED, "%s has been altered, suspended or dropped", title());
  }
}
