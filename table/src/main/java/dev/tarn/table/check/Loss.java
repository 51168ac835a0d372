package dev.tarn.table.check;

import dev.tarn.catalog.Entry;

/** A file that is missing or damaged, with the first version that was found to reach it. */
record Loss(Entry object, String location, String reason) {
  static String about(Entry object, String problem) {
    return object.kind().noun() + " \"" + object.name() + "\": " + problem;
  }
}
