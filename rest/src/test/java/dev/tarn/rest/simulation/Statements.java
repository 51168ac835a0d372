package dev.tarn.rest.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tarn.catalog.Ref;
import dev.tarn.rest.simulation.Edits.Edit;
import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.World.Meanwhile;
import dev.tarn.rest.simulation.World.Outcome;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/** The steps that are one statement outside a transaction. */
final class Statements {
  private static final int MAX_REFS = 4;

  private final World world;
  private final ModelLake model;
  private final Dice dice;

  /** The first commit that has every table. No branch begins earlier, so a name means one table. */
  private long founded;

  Statements(World world) {
    this.world = world;
    this.model = world.model;
    this.dice = world.dice;
  }

  void create(String name) {
    edit(Ref.MAIN, world.edits.create(name, 2 + dice.below(2)));
    founded = model.head(Ref.MAIN).commit();
  }

  void changeRows(Target target) {
    edit(target.ref(), world.edits.ofRows(target.table()));
  }

  void changeDefinition(Target target) {
    edit(
        target.ref(),
        dice.oneIn(4)
            ? world.edits.addWithDefault(target.table())
            : world.edits.ofDefinition(target.table()));
  }

  void replace(Target target) {
    ModelTable table = target.table();
    edit(
        target.ref(),
        dice.oneIn(2) ? world.edits.create(table.name(), table.format()) : Edits.truncate(table));
  }

  void edit(String branch, Edit edit) {
    Outcome outcome = world.run(world.anyNode(), branch, edit.sql(), Meanwhile.UPKEEP);
    if (outcome.succeededOr(Set.of())) {
      edit.checkCount(outcome.reply());
    }
    world.settle(outcome, branch, model.head(branch).with(edit.result()));
  }

  void drop(Target target) {
    Outcome outcome =
        world.run(
            world.anyNode(), target.ref(), "DROP TABLE " + target.table().name(), Meanwhile.UPKEEP);
    outcome.succeededOr(Set.of());
    SortedMap<String, ModelTable> tables = new TreeMap<>(model.head(target.ref()).tables());
    tables.remove(target.table().name());
    world.settle(outcome, target.ref(), tables);
  }

  /** Brings back a version from any branch, or a dropped table. */
  void restore(String branch, String name) {
    Version head = model.head(branch);
    boolean undrops = !head.tables().containsKey(name) && dice.oneIn(2);
    Version last =
        head.ancestry().stream()
            .filter(version -> version.tables().containsKey(name))
            .findFirst()
            .orElseThrow();
    Version source =
        undrops
            ? last
            : dice.pick(
                model.commits().stream()
                    .filter(version -> version.tables().containsKey(name))
                    .toList());
    Outcome outcome =
        world.run(
            world.anyNode(),
            branch,
            undrops
                ? "UNDROP TABLE " + name
                : "RESTORE TABLE " + name + " TO VERSION " + source.commit(),
            Meanwhile.UPKEEP);
    // Of a table whose last version has expired, nothing need be left. UNDROP lasts while the drop
    // is recent, whichever ref holds that version.
    Set<String> gone = Set.of(Reply.EXPIRED, "42P01", "55000");
    if (undrops) {
      Version drop = head.ancestry().get(head.ancestry().indexOf(last) - 1);
      outcome.succeededOr(model.retainsUnbroken(drop) ? Set.of() : gone);
    } else {
      outcome.succeededOr(model.retains(last) ? world.ifExpired(source) : gone);
    }
    ModelTable table = source.tables().get(name);
    ModelTable restored =
        table.withFormat(Math.max(table.format(), last.tables().get(name).format()));
    world.settle(
        outcome,
        branch,
        model
            .head(branch)
            .with(
                undrops
                    ? restored
                    : restored.marked(ModelTable.Event.RESTORED, world.edits.fresh())));
  }

  void createRef() {
    if (model.refs().size() >= MAX_REFS) {
      dropRef();
      return;
    }
    boolean isTag = dice.oneIn(3);
    String name = (isTag ? "tag" : "branch") + world.edits.fresh();
    Version start =
        dice.oneIn(2)
            ? model.head(dice.pick(model.refs()))
            : dice.pick(
                model.commits().stream().filter(version -> version.commit() >= founded).toList());
    createRef(name, isTag, start);
  }

  /** Returns the new branch, if there was room for one and it was made. */
  Optional<String> branchFrom(String ref) {
    String name = "branch" + world.edits.fresh();
    if (model.refs().size() <= MAX_REFS) {
      createRef(name, false, model.head(ref));
    }
    return Optional.of(name).filter(model::hasRef);
  }

  private void createRef(String name, boolean isTag, Version start) {
    Outcome outcome =
        world.run(
            world.anyNode(),
            Ref.MAIN,
            "CREATE %s %s FROM %d".formatted(isTag ? "TAG" : "BRANCH", name, start.commit()),
            Meanwhile.UPKEEP);
    world.settle(outcome);
    outcome.succeededOr(world.ifExpired(start));
    if (happened(outcome, world.storedRef(name).isPresent())) {
      (isTag ? model.tags() : model.branches()).put(name, start);
    }
  }

  void dropRef() {
    dropRef(dice.pick(model.refs()));
  }

  void dropRef(String name) {
    if (!name.equals(Ref.MAIN) && model.hasRef(name)) {
      boolean isTag = model.tags().containsKey(name);
      Outcome outcome =
          world.run(
              world.anyNode(),
              Ref.MAIN,
              (isTag ? "DROP TAG " : "DROP BRANCH ") + name,
              Meanwhile.NOTHING);
      world.settle(outcome);
      outcome.succeededOr(Set.of());
      if (happened(outcome, world.storedRef(name).isEmpty())) {
        (isTag ? model.tags() : model.branches()).remove(name);
      }
    }
  }

  private static boolean happened(Outcome outcome, boolean seen) {
    if (!outcome.reply().isInDoubt()) {
      assertThat(seen)
          .as("whether it took effect after %s", outcome.reply())
          .isEqualTo(!outcome.reply().failed());
    }
    return seen;
  }
}
