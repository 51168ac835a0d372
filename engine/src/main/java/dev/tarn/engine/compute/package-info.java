/**
 * Sends work to Spark. It runs on a branch of its own, through the REST catalog and with the rights
 * of its owner, and lands in one commit or not at all.
 */
@NullMarked
package dev.tarn.engine.compute;

import org.jspecify.annotations.NullMarked;
