package dev.tarn.pipeline.mirror.source;

import dev.tarn.common.Quoting;

/**
 * Who a source works for.
 *
 * @param shown the mirror's name, for messages
 * @param unique names what is set up in the source. It is a plain identifier of at most 50
 *     characters, which stays through a rename and differs among all mirrors of all lakes.
 */
public record MirrorName(String shown, String unique) {
  /** The usual remedy. */
  public String resync() {
    return "ALTER MIRROR " + Quoting.identifierIfNeeded(shown) + " RESYNC";
  }
}
