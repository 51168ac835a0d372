/**
 * Locations, which open some of the server's files and objects to others than superusers, and the
 * places of the lake that nothing opens.
 */
@NullMarked
package dev.tarn.engine.locations;

import org.jspecify.annotations.NullMarked;
