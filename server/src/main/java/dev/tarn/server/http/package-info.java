/** The HTTP port. A route is one class and one line of {@code HttpListener}. */
@NullMarked
package dev.tarn.server.http;

import org.jspecify.annotations.NullMarked;
