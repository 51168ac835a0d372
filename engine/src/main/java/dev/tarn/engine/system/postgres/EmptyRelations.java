package dev.tarn.engine.system.postgres;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tarn.engine.system.declare.CatalogTypes;
import dev.tarn.engine.system.declare.Declaration;
import dev.tarn.engine.system.inventory.SchemaName;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;

/** The relations that list things which Tarn does not have, such as triggers. */
public final class EmptyRelations {
  private static final String RESOURCE = "empty-relations.txt";

  private EmptyRelations() {}

  public static List<Declaration<?, ?>> all() {
    Deque<Declaration<?, ?>> relations = new ArrayDeque<>();
    for (String line : read().lines().filter(line -> !line.startsWith("#")).toList()) {
      String[] words = line.strip().split("[ .:]", -1);
      if (line.startsWith(" ")) {
        for (int i = 0; i < words.length; i += 2) {
          relations.getLast().nulls(CatalogTypes.named(words[i + 1]), words[i]);
        }
      } else {
        relations.add(
            Declaration.empty(
                SchemaName.builtIn(words[0]).orElseThrow(), words[1], Long.parseLong(words[2])));
      }
    }
    return List.copyOf(relations);
  }

  private static String read() {
    try (InputStream resource =
        requireNonNull(EmptyRelations.class.getResourceAsStream(RESOURCE))) {
      return new String(resource.readAllBytes(), UTF_8);
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
