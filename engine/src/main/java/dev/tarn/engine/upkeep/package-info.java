/** The statements that ask for a table's upkeep now. The work itself is the table module's. */
@NullMarked
package dev.tarn.engine.upkeep;

import org.jspecify.annotations.NullMarked;
