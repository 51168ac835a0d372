/**
 * How other engines reach a table's files without a key of their own: scoped credentials and remote
 * signing.
 */
@NullMarked
package dev.tarn.rest.storage;

import org.jspecify.annotations.NullMarked;
