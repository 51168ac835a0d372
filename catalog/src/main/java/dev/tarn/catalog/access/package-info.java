/**
 * Users, roles, grants, owners and tokens. They are not branched: today's rules hold on every
 * branch and at every past commit.
 */
@NullMarked
package dev.tarn.catalog.access;

import org.jspecify.annotations.NullMarked;
