package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.BOOLEAN;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Ref;
import dev.tarn.catalog.access.Acl;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.access.Securable;
import dev.tarn.catalog.sources.SourceCatalog;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.access.Rights;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.context.Name;
import dev.tarn.engine.context.Names;
import dev.tarn.engine.sources.RemoteNames;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.Attribute;
import dev.tarn.engine.system.inventory.Identifiers;
import dev.tarn.engine.system.inventory.Relation;
import dev.tarn.engine.system.inventory.Relations;
import dev.tarn.engine.system.inventory.RememberedTables;
import dev.tarn.engine.system.inventory.SchemaName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The functions that tell what a role may do. Each takes a role first, or means the current one.
 */
public final class PrivilegeFunctions {
  private static final Pattern ASKED =
      Pattern.compile("(?i)\\s*(alter system|\\w+)(\\s+with\\s+(grant|admin)\\s+option)?\\s*");

  /** psql asks after this one of PostgreSQL's predefined roles, whose rights a superuser has. */
  private static final String STATISTICS_ROLE = "pg_read_all_stats";

  /** One item of a list such as {@code 'select, insert with grant option'}. */
  record Asked(String word, boolean withOption) {}

  /** An object as a question finds it. */
  @FunctionalInterface
  private interface Subject {
    boolean allows(Rights rights, Privilege privilege, boolean withOption);

    static Subject of(Securable on) {
      return (rights, privilege, withOption) ->
          withOption ? rights.mayGrant(privilege, on) : rights.holds(privilege, on);
    }

    /** What has no rules, being built in or temporary, gives everyone the same. */
    static Subject of(Optional<Acl> rules, Set<Privilege> builtIn) {
      return rules
          .map(acl -> of(acl.on()))
          .orElse(
              (rights, privilege, withOption) ->
                  rights.isSuperuser() || (!withOption && builtIn.contains(privilege)));
    }
  }

  private PrivilegeFunctions() {}

  public static List<CatalogFunction> all() {
    return List.of(
        privilege(
            "has_table_privilege",
            2,
            Securable.Kind.TABLE.all(),
            unlessClosed(PrivilegeFunctions::relation)),
        privilege(
            "has_any_column_privilege",
            2,
            Privilege.ON_COLUMNS,
            unlessClosed(PrivilegeFunctions::anyColumn)),
        privilege(
            "has_column_privilege",
            3,
            Privilege.ON_COLUMNS,
            unlessClosed(PrivilegeFunctions::column)),
        privilege(
            "has_schema_privilege",
            2,
            Securable.Kind.SCHEMA.grantable(),
            PrivilegeFunctions::schema),
        privilege(
            "has_database_privilege",
            2,
            Securable.Kind.DATABASE.all(),
            (call, index) ->
                AccessFunctions.database(call, index).map(oid -> Subject.of(Securable.DATABASE))),
        privilege("has_branch_privilege", 2, Securable.Kind.BRANCH.all(), PrivilegeFunctions::ref),
        CatalogFunction.of("pg_has_role", BOOLEAN, 2, 3, PrivilegeFunctions::hasRole));
  }

  /** {@code arguments} does not count the role. */
  private static CatalogFunction privilege(
      String name,
      int arguments,
      Set<Privilege> known,
      BiFunction<Call, Integer, Optional<Subject>> object) {
    return CatalogFunction.of(
        name,
        BOOLEAN,
        arguments,
        arguments + 1,
        call -> {
          Rights rights = rights(call, arguments);
          Optional<Subject> subject = object.apply(call, call.count() - arguments);
          List<Asked> asked =
              asked(call, word -> Privilege.named(word).filter(known::contains).isPresent());
          return subject.map(
              found ->
                  asked.stream()
                      .anyMatch(
                          item ->
                              found.allows(
                                  rights,
                                  Privilege.named(item.word()).orElseThrow(),
                                  item.withOption())));
        });
  }

  private static boolean hasRole(Call call) {
    Rights rights = rights(call, 2);
    int index = call.count() - 2;
    RoleId role =
        new RoleId(
            call.isOid(index)
                ? call.oid(index)
                : call.text(index).equals(STATISTICS_ROLE)
                    ? -1
                    : roleOid(call.relations(), call.text(index)));
    return asked(call, Set.of("member", "usage")::contains).stream()
        .anyMatch(
            item ->
                item.withOption()
                    ? rights.administers(role)
                    : item.word().equals("member")
                        ? rights.isMemberOf(role)
                        : rights.inherits(role));
  }

  static Rights rights(Call call, int arguments) {
    Rights own = call.inventory().rights();
    if (call.count() == arguments) {
      return own;
    }
    long oid =
        call.isOid(0)
            ? call.oid(0)
            : call.text(0).equals("public")
                ? RoleId.PUBLIC.value()
                : roleOid(call.relations(), call.text(0));
    return own.as(own.rules().role(new RoleId(oid)).orElseGet(Rights::everyone));
  }

  static long roleOid(Relations relations, String name) {
    return relations
        .rights()
        .rules()
        .role(name)
        .orElseThrow(
            () -> new TarnException(ErrorCode.UNDEFINED_OBJECT, "role \"%s\" does not exist", name))
        .id()
        .value();
  }

  static List<Asked> asked(Call call, Predicate<String> known) {
    List<Asked> asked = new ArrayList<>();
    for (String item : call.text(call.count() - 1).split(",", -1)) {
      Matcher match = ASKED.matcher(item.toLowerCase(Locale.ROOT));
      if (!match.matches() || !known.test(match.group(1))) {
        throw new TarnException(
            ErrorCode.INVALID_PARAMETER_VALUE, "unrecognized privilege type: \"%s\"", item.strip());
      }
      asked.add(new Asked(match.group(1), match.group(2) != null));
    }
    return asked;
  }

  /** Whether one may use a relation is the one thing to be learned of it without any privilege. */
  static Optional<Relation> anyRelation(Call call, int index) {
    Relations relations = call.relations();
    if (call.isOid(index)) {
      return relations.unfiltered().withOid(call.oid(index));
    }
    Name name = nameAt(call, index);
    return Optional.of(
        name.catalog().isEmpty()
            ? relations.unfiltered().require(name)
            : new RememberedTables(call.context())
                .of(
                    new RemoteNames(call.context())
                        .recall(name)
                        .orElseThrow(() -> Names.missing(name))));
  }

  private static Name nameAt(Call call, int index) {
    return new Name(Identifiers.parse(call.text(index)), -1);
  }

  /** Of another catalog, not even whether it has a table is told to a user without a right. */
  private static BiFunction<Call, Integer, Optional<Subject>> unlessClosed(
      BiFunction<Call, Integer, Optional<Subject>> object) {
    return (call, index) -> {
      RemoteNames remote = new RemoteNames(call.context());
      boolean closed =
          !call.isOid(index)
              && remote.catalogOf(nameAt(call, index)).isPresent()
              && !remote.mayAsk(nameAt(call, index));
      return closed
          ? Optional.of(Subject.of(Optional.empty(), Set.of()))
          : object.apply(call, index);
    };
  }

  private static Optional<Subject> relation(Call call, int index) {
    return anyRelation(call, index).map(relation -> whole(call, relation));
  }

  private static Subject whole(Call call, Relation relation) {
    return Subject.of(
        call.relations().acl(relation),
        relation.schema().isTemporary()
            ? Securable.Kind.TABLE.all()
            : RoleRelations.isClosed(relation) ? Set.of() : Set.of(Privilege.SELECT));
  }

  private static Optional<Subject> anyColumn(Call call, int index) {
    return anyRelation(call, index).map(relation -> anyOf(call, relation, relation::attributes));
  }

  /** Of a relation that the asker may not know, no answer depends on what columns it has. */
  private static Optional<Subject> column(Call call, int index) {
    Optional<Relation> known =
        anyRelation(call, index)
            .filter(
                relation -> relation.stored().map(call.relations().rights()::mayKnow).orElse(true));
    if (known.isEmpty()) {
      return relation(call, index);
    }
    Relation relation = known.get();
    Optional<Attribute> column =
        call.isOid(index + 1)
            ? relation.attribute(call.oid(index + 1))
            : Optional.of(DefinitionFunctions.requireColumn(relation, call.text(index + 1)));
    return column.map(found -> anyOf(call, relation, () -> List.of(found)));
  }

  private static Subject anyOf(Call call, Relation relation, Supplier<List<Attribute>> columns) {
    Subject whole = whole(call, relation);
    Optional<Entry> stored = call.relations().acl(relation).flatMap(acl -> relation.stored());
    return (rights, privilege, withOption) ->
        whole.allows(rights, privilege, withOption)
            || stored.map(rights::onColumnsOf).stream()
                .anyMatch(
                    given ->
                        columns.get().stream()
                            .map(ColumnGrants::keyOf)
                            .anyMatch(key -> given.hasBeenGiven(privilege, withOption, key)));
  }

  /** A schema of the lake may have a dot in its name, and comes first. */
  private static Optional<Subject> remoteSchema(Call call, String name) {
    int dot = name.indexOf('.');
    if (dot < 0 || call.relations().schema(name).isPresent()) {
      return Optional.empty();
    }
    Context context = call.context();
    String schema = name.substring(dot + 1);
    return context
        .rules()
        .find(SourceCatalog.BOOK, name.substring(0, dot))
        .flatMap(
            catalog ->
                new RemoteNames(context).mayAsk(catalog, schema)
                    ? new RemoteNames(context)
                        .recallSchema(catalog.name(), schema)
                        .map(Securable::of)
                        .map(Subject::of)
                    : Optional.of(Subject.of(Optional.empty(), Set.of())));
  }

  private static Optional<Subject> schema(Call call, int index) {
    Optional<Subject> remote =
        call.isOid(index) ? Optional.empty() : remoteSchema(call, call.text(index));
    if (remote.isPresent()) {
      return remote;
    }
    Optional<SchemaName> schema =
        call.isOid(index)
            ? call.relations().unfiltered().schema(call.oid(index))
            : Optional.of(call.relations().requireSchema(call.text(index)));
    return schema.map(
        found ->
            Subject.of(
                call.relations().acl(found),
                found.isTemporary() ? Securable.Kind.SCHEMA.all() : Set.of(Privilege.USAGE)));
  }

  private static Optional<Subject> ref(Call call, int index) {
    return Optional.of(
        Subject.of(
            Securable.of(
                call.context()
                    .lake()
                    .catalog()
                    .refs()
                    .find(call.text(index))
                    .filter(
                        ref ->
                            !call.context().rights().isRecipient() || ref.name().equals(Ref.MAIN))
                    .orElseThrow(
                        () ->
                            new TarnException(
                                ErrorCode.UNDEFINED_OBJECT,
                                "branch or tag \"%s\" does not exist",
                                call.text(index))))));
  }
}
