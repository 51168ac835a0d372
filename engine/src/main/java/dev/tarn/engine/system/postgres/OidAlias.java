package dev.tarn.engine.system.postgres;

import static dev.tarn.common.SqlType.Simple.TEXT;
import static dev.tarn.engine.system.declare.CatalogFunction.unary;

import dev.tarn.catalog.access.RoleId;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.SqlType;
import dev.tarn.common.TarnException;
import dev.tarn.dialect.value.PgType;
import dev.tarn.engine.system.declare.Call;
import dev.tarn.engine.system.declare.CatalogFunction;
import dev.tarn.engine.system.inventory.Identifiers;
import dev.tarn.engine.system.inventory.Relations;
import dev.tarn.engine.system.inventory.TypeNames;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/** The types that hold an object's oid, and are read and shown as its name. */
public enum OidAlias {
  REGCLASS {
    @Override
    long oidOf(Relations relations, String name) {
      return relations.unfiltered().require(name).oid();
    }

    @Override
    Optional<String> nameOf(Relations relations, long oid) {
      return relations.withOid(oid).map(relations::shortName);
    }
  },
  REGTYPE {
    @Override
    long oidOf(Relations relations, String name) {
      return TypeNames.parse(name).oid();
    }

    @Override
    Optional<String> nameOf(Relations relations, long oid) {
      return PgType.withOid((int) oid).map(TypeNames::of);
    }
  },
  REGNAMESPACE {
    @Override
    long oidOf(Relations relations, String name) {
      return relations.requireSchema(String.join(".", Identifiers.parse(name))).oid();
    }

    @Override
    Optional<String> nameOf(Relations relations, long oid) {
      return relations.schema(oid).map(schema -> Identifiers.quote(schema.name()));
    }
  },
  REGROLE {
    @Override
    long oidOf(Relations relations, String name) {
      return PrivilegeFunctions.roleOid(relations, String.join(".", Identifiers.parse(name)));
    }

    @Override
    Optional<String> nameOf(Relations relations, long oid) {
      return relations
          .rights()
          .rules()
          .role(new RoleId(oid))
          .map(role -> Identifiers.quote(role.name()));
    }
  };

  /** How the oid of nothing is written. */
  private static final String NOTHING = "-";

  private static final Set<ErrorCode> NOT_FOUND =
      Set.of(ErrorCode.UNDEFINED_TABLE, ErrorCode.UNDEFINED_SCHEMA, ErrorCode.UNDEFINED_OBJECT);

  abstract long oidOf(Relations relations, String name);

  abstract Optional<String> nameOf(Relations relations, long oid);

  public static List<CatalogFunction> each(Function<OidAlias, CatalogFunction> function) {
    return Stream.of(values()).map(function).toList();
  }

  private String typeName() {
    return name().toLowerCase(Locale.ROOT);
  }

  SqlType type() {
    return new SqlType.Other(typeName());
  }

  /** The cast from a name or a number. */
  public CatalogFunction input() {
    return unary(typeName(), type(), this::read);
  }

  /** The cast to text. An oid that names nothing is shown as a number. */
  public CatalogFunction output() {
    return unary(
        typeName(),
        TEXT,
        call ->
            call.oid(0) == Oids.NONE
                ? NOTHING
                : nameOf(call.relations(), call.oid(0)).orElse(call.text(0)));
  }

  /** {@code to_regclass} and its like, which give NULL where the cast would fail. */
  public CatalogFunction lookUp() {
    return unary("to_" + typeName(), type(), this::find);
  }

  private long read(Call call) {
    if (call.text(0).equals(NOTHING)) {
      return Oids.NONE;
    }
    return call.isOid(0) ? call.oid(0) : oidOf(call.relations(), call.text(0));
  }

  private Optional<Long> find(Call call) {
    try {
      return Optional.of(oidOf(call.relations(), call.text(0)));
    } catch (TarnException failure) {
      if (NOT_FOUND.contains(failure.code())) {
        return Optional.empty();
      }
      throw failure;
    }
  }
}
