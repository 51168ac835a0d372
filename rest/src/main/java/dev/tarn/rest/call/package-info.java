/**
 * What every route needs: the request and its caller, names, JSON, errors in the specification's
 * form, and the way to a commit.
 */
@NullMarked
package dev.tarn.rest.call;

import org.jspecify.annotations.NullMarked;
