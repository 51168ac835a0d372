/**
 * The graph of commits: forks, merges and picks. It tells what two commits have in common, and
 * keeps that for as long as a merge may need it.
 */
@NullMarked
package dev.tarn.catalog.ancestry;

import org.jspecify.annotations.NullMarked;
