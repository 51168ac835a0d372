package dev.tarn.engine.system.postgres;

import static dev.tarn.engine.system.declare.CatalogFunction.unary;
import static dev.tarn.engine.system.declare.CatalogTypes.LETTER;
import static dev.tarn.engine.system.declare.CatalogTypes.NAME;
import static dev.tarn.engine.system.declare.CatalogTypes.OID;
import static java.util.stream.Collectors.joining;

import dev.tarn.engine.system.declare.CatalogFunction;
import java.util.List;

/** The casts to the plain types of PostgreSQL's catalogs. */
public final class CatalogCasts {
  private CatalogCasts() {}

  public static List<CatalogFunction> all() {
    return List.of(
        unary("oid", OID, call -> call.oid(0)),
        // The catalogs hold a function as its name.
        unary("regproc", NAME, call -> call.text(0).replaceFirst("^pg_catalog\\.", "")),
        unary("name", NAME, call -> call.text(0)),
        unary(
            "\"char\"",
            LETTER,
            call ->
                call.text(0)
                    .codePoints()
                    .limit(1)
                    .mapToObj(Character::toString)
                    .collect(joining())));
  }
}
