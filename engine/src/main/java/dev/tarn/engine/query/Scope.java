package dev.tarn.engine.query;

import dev.tarn.catalog.Catalog;
import dev.tarn.catalog.CatalogSnapshot;
import dev.tarn.catalog.CommitId;
import dev.tarn.catalog.Entry;
import dev.tarn.catalog.Namespace;
import dev.tarn.catalog.ObjectId;
import dev.tarn.catalog.Ref;
import dev.tarn.common.ErrorCode;
import dev.tarn.common.TarnException;
import dev.tarn.engine.context.Context;
import dev.tarn.engine.govern.Rule;
import dev.tarn.engine.govern.RuleText;
import dev.tarn.engine.sources.HostedTables;
import dev.tarn.table.Table;
import dev.tarn.table.Transaction;
import dev.tarn.table.View;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Where a query's names are looked up: in the transaction or at a past commit.
 *
 * @param views the views within which the query stands, outermost first
 * @param bindings present within a view, whose names were resolved when it was made
 * @param rules the policies and masks within which the query stands, each after its table
 * @param apart the objects that are read at another commit than {@code past}
 * @param travels whether an AT clause has led here, and not only a rule or a refresh
 */
record Scope(
    Optional<CatalogSnapshot> past,
    List<ObjectId> views,
    Optional<Map<List<String>, View.Binding>> bindings,
    Reader reader,
    List<Map.Entry<ObjectId, Rule>> rules,
    Map<ObjectId, CatalogSnapshot> apart,
    boolean travels) {
  static final Scope TOP =
      new Scope(
          Optional.empty(), List.of(), Optional.empty(), new Reader.User(), List.of(), Map.of());

  private static final int MAX_VIEW_DEPTH = 64;

  Scope(
      Optional<CatalogSnapshot> past,
      List<ObjectId> views,
      Optional<Map<List<String>, View.Binding>> bindings,
      Reader reader,
      List<Map.Entry<ObjectId, Rule>> rules,
      Map<ObjectId, CatalogSnapshot> apart) {
    this(past, views, bindings, reader, rules, apart, false);
  }

  /** For what a share holds. A recipient's transaction has no objects of its own. */
  static Scope ofShare(CatalogSnapshot main) {
    return new Scope(
        Optional.of(main), List.of(), Optional.empty(), new Reader.OfShare(), List.of(), Map.of());
  }

  Scope at(CatalogSnapshot snapshot) {
    return new Scope(Optional.of(snapshot), views, bindings, reader, rules, Map.of(), travels);
  }

  /** As {@link #at}, for an AT clause. */
  Scope travellingTo(CatalogSnapshot snapshot) {
    return new Scope(Optional.of(snapshot), views, bindings, reader, rules, Map.of(), true);
  }

  boolean isInRule() {
    return !rules.isEmpty();
  }

  /**
   * For a rule's subqueries. They read the head of main, or a user could go back to a time or a
   * branch at which an entitlement still stood.
   */
  Scope withinRule(Context context, Entry table, Rule rule, RuleText text) {
    Map.Entry<ObjectId, Rule> step = Map.entry(table.id(), rule);
    if (rules.contains(step)) {
      throw new TarnException(
          ErrorCode.INVALID_OBJECT_DEFINITION,
          "infinite recursion detected in %s for relation \"%s\"",
          rule.kind(),
          table.name());
    }
    Optional<CatalogSnapshot> head =
        text.relations().isEmpty() ? Optional.empty() : headOfMain(context);
    return new Scope(
        head,
        List.of(),
        Optional.of(text.relations()),
        reader,
        Stream.concat(rules.stream(), Stream.of(step)).toList(),
        Map.of());
  }

  /** Absent if the transaction sees it. */
  private static Optional<CatalogSnapshot> headOfMain(Context context) {
    Catalog catalog = context.lake().catalog();
    Transaction transaction = context.transaction();
    if (!isOnMain(transaction)) {
      context.session().reading().lookElsewhere();
    }
    CommitId head = catalog.refs().find(Ref.MAIN).orElseThrow().commit();
    return isOnMain(transaction)
            && head.equals(transaction.snapshot().commit())
            && !context.rights().isRecipient()
        ? Optional.empty()
        : Optional.of(catalog.at(head));
  }

  private static boolean isOnMain(Transaction transaction) {
    return transaction.ref().name().equals(Ref.MAIN);
  }

  /** As in PostgreSQL, a rule sees what its own transaction has changed, if that is on main. */
  Scope forObject(Context context, ObjectId object) {
    CatalogSnapshot own = apart.get(object);
    if (own != null) {
      return at(own);
    }
    return isInRule()
            && !context.rights().isRecipient()
            && isOnMain(context.transaction())
            && context.transaction().changedObjects().contains(object)
        ? new Scope(Optional.empty(), views, bindings, reader, rules, apart)
        : this;
  }

  /** For checking that a view still binds. No row may be read in this scope. */
  Scope within(Entry entry, View view) {
    return within(entry, view, new Reader.Nobody());
  }

  Scope within(Entry entry, View view, Reader inner) {
    if (views.size() == MAX_VIEW_DEPTH) {
      throw views.contains(entry.id())
          ? new TarnException(
              ErrorCode.INVALID_OBJECT_DEFINITION,
              "infinite recursion detected in view \"%s\"",
              entry.name())
          : new TarnException(
              ErrorCode.TOO_COMPLEX,
              "views nest deeper than the limit of %d levels",
              MAX_VIEW_DEPTH);
    }
    return new Scope(
        past,
        Stream.concat(views.stream(), Stream.of(entry.id())).toList(),
        Optional.of(view.relations()),
        inner,
        rules,
        apart,
        travels);
  }

  Namespace namespace(Context context) {
    return past.isPresent() ? past.get() : context.transaction().namespace();
  }

  Table table(Context context, Entry entry) {
    if (entry.isRemote()) {
      return reader instanceof Reader.Nobody
          ? context.lake().warehouse().table(entry)
          : new HostedTables(context).read(context.sources().live(entry));
    }
    return past.isPresent()
        ? context.lake().warehouse().table(entry)
        : context.transaction().table(entry);
  }

  View view(Context context, Entry entry) {
    return past.isPresent()
        ? context.lake().warehouse().view(entry)
        : context.transaction().view(entry);
  }
}
