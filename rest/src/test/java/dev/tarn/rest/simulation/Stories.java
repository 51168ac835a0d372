package dev.tarn.rest.simulation;

import dev.tarn.rest.simulation.ModelLake.Version;
import dev.tarn.rest.simulation.Origin.Kind;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Steps of several statements, which bring branches into shapes that chance would seldom find. */
final class Stories {

  private final ModelLake model;
  private final Edits edits;
  private final Dice dice;
  private final Statements statements;
  private final Merges merges;
  private final Consumer<String> work;
  private final Runnable upkeep;

  /**
   * Creates the steps.
   *
   * @param work makes a change on a branch
   */
  Stories(World world, Statements statements, Consumer<String> work, Runnable upkeep) {

    this.model = world.model;
    this.edits = world.edits;
    this.dice = world.dice;
    this.statements = statements;
    this.merges = new Merges(world);
    this.work = work;
    this.upkeep = upkeep;
  }

  /** Merges any branch or tag as it is. */
  void merge() {
    String target = dice.pick(model.branches().keySet());
    other(model.refs(), target).ifPresent(source -> merges.merge(source, target, merges.anyKeep()));
  }

  void mergeThePast() {
    withTwo(
        (source, target) ->
            merges.mergeAt(
                source, recent(model.head(source).ancestry()), target, merges.anyKeep()));
  }

  void divergeAndMerge() {
    withTwo(
        (source, target) -> {
          change(source, target);
          upkeep.run();
          publish(source, target);
        });
  }

  void collideAndMerge() {
    withTwo(
        (source, target) -> {
          onBoth(
              source,
              target,
              edits.collision(model.head(source).table("a").filter(ModelTable::keyed).isPresent()));
          upkeep.run();
          publish(source, target);
        });
  }

  /** Each of two branches merges the other as it was before. */
  void cross() {
    withTwo(
        (one, other) -> {
          if (dice.oneIn(2)) {
            onBoth(one, other, Edits::truncate);
          } else {
            change(one, other);
          }
          if (model.hasRef(other)) {
            Version before = model.head(other);
            Keep keep = dice.pick(List.of(Keep.SOURCE, Keep.TARGET));
            merges.merge(one, other, keep);
            merges.mergeAt(other, before, one, keep);
            change(dice.pick(one, other));
            upkeep.run();
            publish(one, other);
          }
        });
  }

  /** A branch of a branch is merged once the one in the middle is gone. */
  void outliveTheMiddle() {
    withTwo(
        (middle, target) -> {
          change(middle);
          Optional<String> child =
              model.hasRef(middle) ? statements.branchFrom(middle) : Optional.empty();
          if (child.isPresent()) {
            if (dice.oneIn(2)) {
              change(middle);
              merges.merge(middle, dice.pick(target, child.get()), merges.anyKeep());
            }
            statements.dropRef(middle);
            change(child.get(), target);
            upkeep.run();
            publish(child.get(), target);
          }
        });
  }

  void pickAndMerge() {
    withTwo(
        (source, target) -> {
          change(source);
          if (model.hasRef(source)) {
            Origin pick = new Origin(Kind.PICK, Past.of(model.head(source)).commits().last());
            merges.apply(pick, target, Keep.NEITHER);
            change(dice.pick(source, target));
            upkeep.run();
            boolean back = dice.oneIn(3);
            publish(back ? target : source, back ? source : target);
          }
        });
  }

  /** Two branches pick one commit, and some then merge its branch, before they meet. */
  void pickTwiceAndMerge() {
    withTwo(
        (source, one) -> {
          Optional<String> other = statements.branchFrom(one);
          change(source);
          if (other.isPresent() && model.hasRef(source)) {
            Origin pick = new Origin(Kind.PICK, Past.of(model.head(source)).commits().last());
            for (String picker : List.of(one, other.get())) {
              merges.apply(pick, picker, Keep.NEITHER);
              if (!dice.oneIn(3)) {
                merges.merge(source, picker, merges.anyKeep());
              }
            }
            upkeep.run();
            publish(other.get(), one);
          }
        });
  }

  void pick() {
    merges.apply(
        new Origin(
            Kind.PICK,
            recent(newestFirst(model.commits().stream().filter(each -> !each.upkeep()).toList()))),
        dice.pick(model.branches().keySet()),
        merges.anyKeep());
  }

  void revert() {
    String branch = dice.pick(model.branches().keySet());
    Origin revert =
        new Origin(Kind.REVERT, recent(newestFirst(Past.of(model.head(branch)).commits())));
    for (int left = dice.oneIn(4) ? 2 : 1; left > 0; left--) {
      merges.apply(revert, branch, merges.anyKeep());
    }
  }

  void restore() {
    merges.restore(dice.pick(model.branches().keySet()), recent(newestFirst(model.commits())));
  }

  /** What conflicts at first is often settled next, so that the branches can go on. */
  private void publish(String source, String target) {
    Keep keep = merges.anyKeep();
    merges.merge(source, target, keep);
    if (keep == Keep.NEITHER && dice.oneIn(2)) {
      merges.merge(source, target, dice.pick(List.of(Keep.SOURCE, Keep.TARGET)));
    }
  }

  private void onBoth(String one, String other, Function<ModelTable, Edits.Edit> edit) {
    for (String branch : List.of(one, other)) {
      model.head(branch).table("a").ifPresent(table -> statements.edit(branch, edit.apply(table)));
    }
  }

  private void change(String... branches) {
    for (String branch : branches) {
      for (int left = dice.oneIn(3) ? 2 : 1; left > 0 && model.hasRef(branch); left--) {
        work.accept(branch);
      }
    }
  }

  private void withTwo(BiConsumer<String, String> story) {
    String one = dice.pick(model.branches().keySet());
    other(model.branches().keySet(), one)
        .filter(unused -> !dice.oneIn(4))
        .or(() -> statements.branchFrom(one))
        .or(() -> other(model.branches().keySet(), one))
        .ifPresent(other -> story.accept(other, one));
  }

  private Optional<String> other(Collection<String> refs, String one) {
    List<String> others = refs.stream().filter(ref -> !ref.equals(one)).toList();
    return others.isEmpty() ? Optional.empty() : Optional.of(dice.pick(others));
  }

  private static List<Version> newestFirst(Collection<Version> versions) {
    return versions.stream().sorted(Comparator.comparingLong(Version::commit).reversed()).toList();
  }

  /** Mostly one of the first, and never the lake's own first commit. */
  private Version recent(List<Version> newestFirst) {
    List<Version> all = newestFirst.stream().filter(each -> each.parent().isPresent()).toList();
    return all.get(dice.below(1 + dice.below(all.size())));
  }
}
