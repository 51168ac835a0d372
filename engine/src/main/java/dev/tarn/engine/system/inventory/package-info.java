/**
 * The schemas and relations that one statement can see, in the terms that every system relation
 * shares. Listing them reads no table's metadata; asking one for its columns does.
 */
@NullMarked
package dev.tarn.engine.system.inventory;

import org.jspecify.annotations.NullMarked;
