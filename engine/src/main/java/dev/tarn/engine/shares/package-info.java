/**
 * Fair shares of a node: the limits of roles, the sessions that are at work, and how one stops
 * another.
 */
@NullMarked
package dev.tarn.engine.shares;

import org.jspecify.annotations.NullMarked;
