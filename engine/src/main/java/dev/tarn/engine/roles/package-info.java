/**
 * The statements about users, roles, their members and their tokens. They edit the transaction's
 * rules, so they roll back like any other.
 */
@NullMarked
package dev.tarn.engine.roles;

import org.jspecify.annotations.NullMarked;
