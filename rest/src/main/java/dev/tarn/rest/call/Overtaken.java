package dev.tarn.rest.call;

import dev.tarn.catalog.ObjectId;
import java.util.List;

/** Writers got in while a mutation was planned. It is planned again, with them held off. */
public final class Overtaken extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<ObjectId> tables;

  public Overtaken(List<ObjectId> tables) {
    this.tables = tables;
  }

  List<ObjectId> tables() {
    return tables;
  }
}
