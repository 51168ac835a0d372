/**
 * The routes of the specification, a class for each kind of object. They check rights as the
 * equivalent SQL does.
 */
@NullMarked
package dev.tarn.rest.routes;

import org.jspecify.annotations.NullMarked;
