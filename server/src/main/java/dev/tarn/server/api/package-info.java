/**
 * The HTTP API for branches and tags, which {@code openapi.yaml} describes. Each request becomes
 * SQL in a session of its caller, so it has no rights, limits or audit of its own.
 */
@NullMarked
package dev.tarn.server.api;

import org.jspecify.annotations.NullMarked;
