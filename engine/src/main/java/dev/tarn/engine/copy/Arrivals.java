package dev.tarn.engine.copy;

import java.util.Optional;

/** The files of one folder or bucket that match a pattern. Any thread may look at and copy them. */
interface Arrivals {
  /** With no dots for folders, and absolute. */
  String pattern();

  Inbox.Page list(Optional<String> after);

  /** Of a name that matches. */
  Optional<Inbox.File> find(String name);

  ServerFile open(String name);

  /**
   * A file that {@link #open} refuses is listed all the same, so that its owner learns why it is
   * not loaded.
   */
  static Inbox.File unopenable(String name) {
    return new Inbox.File(name, 0, "unopenable");
  }
}
