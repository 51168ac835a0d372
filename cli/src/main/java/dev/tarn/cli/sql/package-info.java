/**
 * Runs SQL for a person or a script, on a lake's files or through a server. It reads statements,
 * and prints results and errors.
 */
@NullMarked
package dev.tarn.cli.sql;

import org.jspecify.annotations.NullMarked;
