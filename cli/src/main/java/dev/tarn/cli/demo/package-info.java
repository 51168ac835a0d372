/**
 * The sample lake and the tour of {@code tarn demo}. Both are SQL scripts among this package's
 * resources.
 */
@NullMarked
package dev.tarn.cli.demo;

import org.jspecify.annotations.NullMarked;
