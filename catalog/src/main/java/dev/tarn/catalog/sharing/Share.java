package dev.tarn.catalog.sharing;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.access.ColumnKey;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.RuleBook;
import dev.tarn.catalog.access.Rules;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Tables, views and schemas of main, which recipients see as one schema of the share's name. */
public record Share(ObjectId id, String name, Instant createdAt, List<Item> items) {
  public static final RuleBook<ObjectId, Share> BOOK = new ShareRows();
  private static final RuleBook<String, ObjectId> NAMES = new ShareNames();

  /**
   * An object in a share.
   *
   * @param name under which a table or view is shown. A schema's tables and views keep their own.
   * @param columns empty for all, present and future
   * @param predicate as the engine encodes an expression
   */
  public record Item(
      ObjectId object,
      Entry.Kind kind,
      String name,
      List<ColumnKey> columns,
      Optional<String> predicate) {
    public Item {
      columns = List.copyOf(columns);
    }

    public boolean isSchema() {
      return kind == Entry.Kind.SCHEMA;
    }
  }

  public Share {
    items = List.copyOf(items);
  }

  public static Optional<Share> named(Rules rules, String name) {
    return rules.find(NAMES, name).flatMap(id -> rules.find(BOOK, id));
  }

  /**
   * The shares that a role has been granted, itself or through those from which it inherits, oldest
   * first.
   */
  public static List<Share> grantedTo(Rules rules, RoleId role) {
    return rules.inheritedBy(role).stream()
        .flatMap(holder -> ShareGrants.of(rules, holder).stream())
        .distinct()
        .sorted(Comparator.comparingLong(ObjectId::value))
        .flatMap(id -> rules.find(BOOK, id).stream())
        .toList();
  }

  public Share renamed(String newName) {
    return new Share(id, newName, createdAt, items);
  }

  public Share with(List<Item> others) {
    return new Share(id, name, createdAt, others);
  }

  /** The rules in which the share is as this one. */
  public Rules putIn(Rules rules) {
    return removeFrom(rules).with(BOOK, id, Optional.of(this)).with(NAMES, name, Optional.of(id));
  }

  /** The commit also ends its grants. */
  public Rules removeFrom(Rules rules) {
    return rules
        .find(BOOK, id)
        .map(
            old -> rules.with(NAMES, old.name(), Optional.empty()).with(BOOK, id, Optional.empty()))
        .orElse(rules);
  }
}
