/**
 * Tables and views as other engines load, plan and commit them. What an engine wrote is checked and
 * copied before a commit names it.
 */
@NullMarked
package dev.tarn.table.external;

import org.jspecify.annotations.NullMarked;
