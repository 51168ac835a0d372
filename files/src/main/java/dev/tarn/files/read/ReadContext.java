package dev.tarn.files.read;

import dev.tarn.duck.DuckSession;
import dev.tarn.files.LoadObserver;
import dev.tarn.files.Scratch;

/** What the readers of one load share. */
public record ReadContext(DuckSession session, Scratch scratch, LoadObserver observer) {
  void notice(InputFile file, String message) {
    observer.notice(file.label() + ": " + message);
  }
}
