package dev.tarn.engine.grants;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.Securable;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.token.TokenCursor;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * What stands between GRANT or REVOKE and ON.
 *
 * @param all whether it is ALL, of which a grantor gives what they can without a warning
 */
record PrivilegeList(boolean all, List<Item> items) {
  /**
   * One privilege of the list.
   *
   * @param privilege absent for ALL
   * @param columns empty for the whole object
   */
  record Item(Optional<Privilege> privilege, List<String> columns) {}

  static PrivilegeList parse(TokenCursor cursor) {
    if (cursor.accept("all", "privileges") || cursor.accept("all")) {
      return new PrivilegeList(true, List.of(new Item(Optional.empty(), columns(cursor))));
    }
    return new PrivilegeList(
        false, cursor.list(() -> new Item(Optional.of(privilege(cursor)), columns(cursor))));
  }

  private static Privilege privilege(TokenCursor cursor) {
    int position = cursor.peek().start();
    String word = cursor.name();
    return Privilege.named(word)
        .orElseThrow(
            () ->
                new TarnException(
                        ErrorCode.SYNTAX_ERROR, "unrecognized privilege type \"%s\"", word)
                    .at(position));
  }

  private static List<String> columns(TokenCursor cursor) {
    return cursor.sees("(") ? cursor.listInParentheses(cursor::name) : List.of();
  }

  /** On a schema, GRANT ALL gives what it does in PostgreSQL, and REVOKE ALL leaves nothing. */
  Set<Privilege> onWhole(Securable.Kind kind, boolean grants) {
    Set<Privilege> wanted = EnumSet.noneOf(Privilege.class);
    for (Item item : items) {
      if (item.columns().isEmpty()) {
        item.privilege()
            .ifPresentOrElse(
                privilege -> wanted.add(valid(privilege, kind.grantable(), kind.noun())),
                () -> wanted.addAll(grants ? kind.all() : kind.grantable()));
      }
    }
    return wanted;
  }

  /** The privileges for each column's name. */
  Map<String, Set<Privilege>> onColumns(Securable.Kind kind) {
    Map<String, Set<Privilege>> wanted = new LinkedHashMap<>();
    for (Item item : items) {
      for (String column : item.columns()) {
        if (kind != Securable.Kind.TABLE && kind != Securable.Kind.VIEW) {
          throw new TarnException(
              ErrorCode.INVALID_GRANT, "column privileges are only valid for relations");
        }
        wanted
            .computeIfAbsent(column, unused -> EnumSet.noneOf(Privilege.class))
            .addAll(
                item.privilege()
                    .map(privilege -> Set.of(valid(privilege, Privilege.ON_COLUMNS, "column")))
                    .orElse(Privilege.ON_COLUMNS));
      }
    }
    return wanted;
  }

  private static Privilege valid(Privilege privilege, Set<Privilege> known, String noun) {
    if (!known.contains(privilege)) {
      throw new TarnException(
              ErrorCode.INVALID_GRANT, "invalid privilege type %s for %s", privilege, noun)
          .withHint(
              "A %s has %s.",
              noun, known.stream().sorted().map(Privilege::name).collect(joining(", ")));
    }
    return privilege;
  }
}
