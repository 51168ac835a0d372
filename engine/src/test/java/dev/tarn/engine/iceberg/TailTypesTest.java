package dev.tarn.engine.iceberg;

/** Values of every type survive a tail, its flush and a rewrite. */
class TailTypesTest extends TypesTest {
  @Override
  boolean hasTails() {
    return true;
  }
}
