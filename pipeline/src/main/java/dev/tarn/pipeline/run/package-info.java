/**
 * What runs pipelines on a node: leases, threads, retries and their owners' sessions. It knows no
 * kind of pipeline.
 */
@NullMarked
package dev.tarn.pipeline.run;

import org.jspecify.annotations.NullMarked;
