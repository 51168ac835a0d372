/**
 * PostgreSQL's frontend/backend protocol, version 3.0, with one thread for each connection. It
 * frames messages and leaves SQL to the engine's session.
 */
@NullMarked
package dev.tarn.server.pgwire;

import org.jspecify.annotations.NullMarked;
