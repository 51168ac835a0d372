/**
 * IMPORT and EXPORT, by which tables come into the lake and leave it. Both take a superuser, since
 * they name files that no rule covers.
 */
@NullMarked
package dev.tarn.engine.moving;

import org.jspecify.annotations.NullMarked;
