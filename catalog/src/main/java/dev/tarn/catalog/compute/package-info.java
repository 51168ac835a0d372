/**
 * Clusters to which work is sent, and the jobs that run on them. A job has a branch that only it
 * can use, and a token for that branch alone.
 */
@NullMarked
package dev.tarn.catalog.compute;

import org.jspecify.annotations.NullMarked;
