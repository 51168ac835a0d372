package dev.tarn.engine.govern;

import static java.util.stream.Collectors.joining;

import dev.tarn.catalog.Entry;
import dev.tarn.catalog.access.Privilege;
import dev.tarn.catalog.access.RoleId;
import dev.tarn.catalog.guard.Guards;
import dev.tarn.catalog.guard.Mask;
import dev.tarn.catalog.guard.Policy;
import dev.tarn.catalog.guard.Spot;
import dev.tarn.catalog.guard.Subject;
import dev.tarn.common.Quoting;
import dev.tarn.engine.access.Rights;
import dev.tarn.table.schema.TableColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Says which of a table's rules hold for a user, and why.
 *
 * @param detailed whether the reader may know the rules' expressions, and those for other roles
 */
record RuleReport(Restriction restriction, Rights user, boolean detailed) {
  List<String> lines() {
    Entry table = restriction.table().entry();
    if (Restriction.isExempt(user, table)) {
      return List.of(
          "No rule applies, since "
              + user.user()
              + (user.isSuperuser() ? " is a superuser" : " owns the table"));
    }
    List<String> lines = new ArrayList<>();
    if (!user.holds(Privilege.SELECT, table) && user.holdsOnAnyColumn(Privilege.SELECT, table)) {
      lines.add(
          restriction.table().definition().columns().stream()
              .filter(column -> user.holds(Privilege.SELECT, table, column.id()))
              .map(TableColumn::name)
              .collect(joining(", ", "Columns granted: ", "")));
    }
    lines.add("Row security: " + rowSecurity());
    restriction
        .rows()
        .sources()
        .forEach(
            source ->
                source.policies().stream()
                    .filter(policy -> detailed || restriction.rows().isTo(policy))
                    .map(policy -> policy(source, policy))
                    .forEach(lines::add));
    Guards own = Guards.of(user.rules(), table.id());
    own.masks()
        .forEach(
            mask -> mask(mask, Optional.empty(), mask.spot().orElseThrow()).ifPresent(lines::add));
    Restriction.spotsByLabel(own)
        .forEach(
            (label, spots) ->
                Guards.of(user.rules(), new Subject.OfLabel(label))
                    .masks()
                    .forEach(
                        mask ->
                            spots.stream()
                                .distinct()
                                .forEach(
                                    spot ->
                                        mask(mask, Optional.of(label), spot)
                                            .ifPresent(lines::add))));
    return lines;
  }

  private String rowSecurity() {
    if (!restriction.rows().isOn()) {
      return "off";
    }
    return restriction.rows().using(Policy.Action.SELECT).equals(RowCondition.never())
        ? "on, and no policy admits " + user.user() + " to any row"
        : "on";
  }

  private String policy(RowSecurity.Source source, Policy policy) {
    String verdict =
        restriction.rows().isTo(policy)
            ? "applies to " + names(policy.roles().stream().filter(user.grantees()::contains))
            : "does not apply, being for " + names(policy.roles().stream());
    return "Policy %s%s (%s, %s) %s%s%s"
        .formatted(
            Quoting.identifierIfNeeded(policy.name()),
            onLabel(source.label()),
            policy.restrictive() ? "restrictive" : "permissive",
            policy.action(),
            verdict,
            expression(": USING", policy.using()),
            expression(
                policy.using().isPresent() ? " WITH CHECK" : ": WITH CHECK", policy.check()));
  }

  private Optional<String> mask(Mask mask, Optional<String> label, Spot spot) {
    return Spots.find(restriction.table(), spot)
        .map(
            path -> {
              List<Rule> chosen = restriction.masks().getOrDefault(path, List.of());
              String verdict;
              if (!Restriction.covers(mask, user)) {
                verdict =
                    "does not apply, since it excepts "
                        + names(mask.except().stream().filter(user.grantees()::contains));
              } else if (chosen.stream().noneMatch(rule -> rule.label().equals(label))) {
                verdict = "gives way to the column's own mask";
              } else {
                verdict =
                    chosen.size() > 1 ? "meets another label's, so the column is NULL" : "applies";
              }
              return "Mask %s%s of column %s %s%s"
                  .formatted(
                      Quoting.identifierIfNeeded(mask.name()),
                      onLabel(label),
                      String.join(".", path),
                      verdict,
                      expression(": USING", Optional.of(mask.expression())));
            });
  }

  private static String onLabel(Optional<String> label) {
    return label.map(name -> " on label " + Quoting.literal(name)).orElse("");
  }

  private String expression(String keyword, Optional<String> encoded) {
    return encoded
        .filter(unused -> detailed)
        .map(text -> keyword + " (" + RuleText.decode(text).sql() + ")")
        .orElse("");
  }

  private String names(Stream<RoleId> roles) {
    return String.join(", ", RoleTies.namesOf(user.rules(), roles));
  }
}
