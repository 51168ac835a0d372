/**
 * The statements about privileges and owners. They edit the transaction's rules, which hold on
 * every branch once it commits.
 */
@NullMarked
package dev.tarn.engine.grants;

import org.jspecify.annotations.NullMarked;
