package dev.tarn.rest.routes;

import dev.tarn.catalog.Entry;
import dev.tarn.rest.call.Call;
import dev.tarn.rest.call.Lookup;
import dev.tarn.rest.call.Overtaken;
import dev.tarn.table.external.WholeVersions;
import java.util.List;
import org.apache.iceberg.catalog.TableIdentifier;

/** Gives routes the tables that they name as plain Iceberg, with nothing left in a tail. */
public record TableVersions(WholeVersions versions) {
  /** A version whose metadata file has every change that {@code lake} has. */
  WholeVersions.Whole whole(Call call, Lookup lake, TableIdentifier name) {
    return versions
        .of(lake.ref(), lake.readable(Entry.Kind.TABLE, name), lake.rights().user(), call.reading())
        .orElseThrow(() -> Lookup.missing(Entry.Kind.TABLE, name));
  }

  /** The head once the tails of these tables are flushed. Writers may have begun new ones. */
  Lookup flushed(Call call, Lookup head, List<TableIdentifier> names) {
    List<TableIdentifier> withTails = names.stream().filter(name -> hasTail(head, name)).toList();
    withTails.forEach(name -> whole(call, head, name));
    return withTails.isEmpty() ? head : call.head();
  }

  /** For a mutation's plan: a head at which none of these tables has a tail. */
  Lookup withoutTails(Call call, Lookup found, List<TableIdentifier> names) {
    Lookup head = flushed(call, found, names);
    if (names.stream().anyMatch(name -> hasTail(head, name))) {
      throw new Overtaken(
          names.stream()
              .flatMap(name -> head.find(Entry.Kind.TABLE, name).stream())
              .map(Entry::id)
              .toList());
    }
    return head;
  }

  private static boolean hasTail(Lookup lake, TableIdentifier name) {
    return lake.find(Entry.Kind.TABLE, name).filter(table -> !table.tail().isEmpty()).isPresent();
  }
}
