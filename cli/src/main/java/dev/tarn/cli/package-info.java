/**
 * The {@code tarn} program: its commands, and where their settings come from. A command is one
 * class, registered in {@code TarnCommand}.
 */
@NullMarked
package dev.tarn.cli;

import org.jspecify.annotations.NullMarked;
