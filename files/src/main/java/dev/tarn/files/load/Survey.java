package dev.tarn.files.load;

import dev.tarn.duck.DuckSession;
import dev.tarn.files.LoadOptions;
import dev.tarn.files.LoadOptions.DecimalMark;
import dev.tarn.files.convert.Evidence;
import dev.tarn.files.convert.Profile;
import dev.tarn.files.read.Part;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A part, with the profiles of the fields whose meaning depends on their values. */
record Survey(Part part, Map<Integer, Profile> profiles) {
  private static final OptionalInt SAMPLE_ROWS = OptionalInt.of(2048);

  static Survey ofSample(DuckSession session, Part part, IntPredicate wanted) {
    List<Integer> fields = IntStream.range(0, part.fields().size()).filter(wanted).boxed().toList();
    return new Survey(part, Profile.of(session, part, fields, SAMPLE_ROWS));
  }

  static Survey ofWhole(
      DuckSession session, Part part, IntPredicate wanted, IntPredicate isGuessed) {
    Map<Integer, Profile> profiles = new HashMap<>(ofSample(session, part, wanted).profiles());
    List<Integer> open =
        IntStream.range(0, part.fields().size())
            .filter(wanted)
            .filter(
                i -> !isGuessed.test(i) || !profiles.getOrDefault(i, Profile.EMPTY).isMostlyText())
            .boxed()
            .toList();
    profiles.putAll(Profile.of(session, part, open, OptionalInt.empty()));
    return new Survey(part, profiles);
  }

  /** What is known about each field. */
  List<Evidence> evidence(LoadOptions options, IntFunction<String> columnName) {
    Set<DecimalMark> marks = Evidence.marksIn(profiles.values());
    return IntStream.range(0, part.fields().size())
        .mapToObj(
            i ->
                new Evidence(
                    part.fields().get(i),
                    profiles.getOrDefault(i, Profile.EMPTY),
                    marks,
                    part.layout().point(),
                    options,
                    "column \"" + columnName.apply(i) + "\" of " + part.label()))
        .toList();
  }
}
