/**
 * Who a client is, and what they may do. Every door asks here, so SQL and REST give the same
 * answers.
 */
@NullMarked
package dev.tarn.engine.access;

import org.jspecify.annotations.NullMarked;
