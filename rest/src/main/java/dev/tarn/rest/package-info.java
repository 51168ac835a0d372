/**
 * The Iceberg REST catalog, apart from any HTTP library. A route is a method and one line of {@code
 * Endpoints}.
 */
@NullMarked
package dev.tarn.rest;

import org.jspecify.annotations.NullMarked;
