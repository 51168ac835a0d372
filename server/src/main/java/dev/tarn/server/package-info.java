/**
 * The doors to a lake over the network. {@code Server} opens and closes them together, and each
 * protocol is a package below.
 */
@NullMarked
package dev.tarn.server;

import org.jspecify.annotations.NullMarked;
