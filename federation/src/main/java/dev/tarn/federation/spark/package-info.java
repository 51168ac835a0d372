/**
 * A client of Spark Connect, and what Tarn needs to understand of Spark's SQL and plans. Spark's
 * own client would bring Scala and most of Spark along, for four calls.
 */
@NullMarked
package dev.tarn.federation.spark;

import org.jspecify.annotations.NullMarked;
