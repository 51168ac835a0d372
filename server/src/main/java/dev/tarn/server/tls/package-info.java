/**
 * The server's certificate and key, read from PEM files and read again when they are renewed. Each
 * protocol makes its own connections from them.
 */
@NullMarked
package dev.tarn.server.tls;

import org.jspecify.annotations.NullMarked;
