package dev.tarn.catalog.access;

import static java.util.stream.Collectors.toSet;

import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Sql;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** The SQL of owners and grants. */
record AclRows(Sql sql) {
  private static final int AT_ONCE = 500;

  private record Head(Securable on, RoleId owner, Optional<ObjectId> schema, boolean explicit) {}

  private record Row(Head head, Optional<Grant> grant) {}

  Optional<Acl> find(Securable on) {
    return findAll(List.of(on)).stream().findAny();
  }

  List<Acl> findAll(List<Securable> securables) {
    List<Acl> acls = new ArrayList<>();
    for (int from = 0; from < securables.size(); from += AT_ONCE) {
      List<Securable> some = securables.subList(from, Math.min(from + AT_ONCE, securables.size()));
      sql
          .list(
              "SELECT s.*, g.grantee_id, g.privilege, g.grantor_id, g.grantable, g.column_key FROM securables s LEFT JOIN grants g ON g.securable = s.securable WHERE s.securable IN ("
                  + String.join(", ", Collections.nCopies(some.size(), "?"))
                  + ")",
              AclRows::read,
              some.stream().map(Securable::key).toArray())
          .stream()
          .collect(Collectors.groupingBy(Row::head))
          .forEach(
              (head, rows) -> {
                Acl initial = Acl.initial(head.on(), head.owner(), head.schema());
                Acl stored = initial.withGrants(rows.stream().flatMap(row -> row.grant().stream()));
                acls.add(head.explicit() ? stored : initial.withColumnGrantsOf(stored));
              });
    }
    return acls;
  }

  private static Row read(ResultSet row) throws SQLException {
    Head head =
        new Head(
            Securable.ofKey(row.getString("securable")),
            new RoleId(row.getLong("owner_id")),
            Sql.optionalLong(row, "schema_id").stream().mapToObj(ObjectId::new).findAny(),
            row.getInt("explicit") != 0);
    String privilege = row.getString("privilege");
    return new Row(
        head,
        privilege == null
            ? Optional.empty()
            : Optional.of(
                new Grant(
                    new RoleId(row.getLong("grantee_id")),
                    Privilege.valueOf(privilege),
                    new RoleId(row.getLong("grantor_id")),
                    row.getInt("grantable") != 0,
                    ColumnKey.decode(row.getString("column_key")))));
  }

  List<Securable> involving(RoleId role) {
    return sql.list(
        """
        SELECT securable FROM securables WHERE owner_id = ?
        UNION SELECT securable FROM grants WHERE grantee_id = ?
        UNION SELECT securable FROM grants WHERE grantor_id = ?
        """,
        row -> Securable.ofKey(row.getString(1)),
        role.value(),
        role.value(),
        role.value());
  }

  /** The rules of the branches and tags, dropped or not, that do not have the default grants. */
  List<Acl> explicitOnRefs() {
    String range =
        "SELECT securable FROM securables WHERE securable > '%1$s/' AND securable < '%1$s0' AND explicit = 1";
    return findAll(
        sql.list(
            range.formatted(Securable.Kind.BRANCH)
                + " UNION ALL "
                + range.formatted(Securable.Kind.TAG),
            row -> Securable.ofKey(row.getString(1))));
  }

  /** Writes only the grants that differ. */
  void write(Optional<Acl> before, Acl after) {
    String key = after.on().key();
    sql.defer(
        "INSERT INTO securables VALUES (?, ?, ?, ?, NULL) ON CONFLICT (securable) DO UPDATE SET owner_id = excluded.owner_id, explicit = excluded.explicit",
        key,
        after.owner().value(),
        after.explicit() ? 1 : 0,
        after.schema().map(ObjectId::value).orElse(null));
    Set<Grant> old = before.map(AclRows::stored).orElse(Set.of());
    Set<Grant> wanted = stored(after);
    old.stream()
        .filter(grant -> !wanted.contains(grant))
        .forEach(
            grant ->
                sql.defer(
                    "DELETE FROM grants WHERE securable = ? AND grantee_id = ? AND privilege = ? AND grantor_id = ? AND column_key = ?",
                    key,
                    grant.grantee().value(),
                    grant.privilege().name(),
                    grant.grantor().value(),
                    ColumnKey.encode(grant.column())));
    wanted.stream()
        .filter(grant -> !old.contains(grant))
        .forEach(
            grant ->
                sql.defer(
                    "INSERT INTO grants VALUES (?, ?, ?, ?, ?, ?)",
                    key,
                    grant.grantee().value(),
                    grant.privilege().name(),
                    grant.grantor().value(),
                    grant.grantable() ? 1 : 0,
                    ColumnKey.encode(grant.column())));
  }

  private static Set<Grant> stored(Acl acl) {
    return acl.grants().filter(grant -> acl.explicit() || !grant.isOnWhole()).collect(toSet());
  }
}
