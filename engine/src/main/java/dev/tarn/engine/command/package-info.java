/**
 * Statements as objects, and the registry that finds each one's parser. Those about the session
 * itself are here too.
 */
@NullMarked
package dev.tarn.engine.command;

import org.jspecify.annotations.NullMarked;
