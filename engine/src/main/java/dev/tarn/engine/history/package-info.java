/**
 * The statements about a lake's past and its branches: SHOW HISTORY, RESTORE, UNDROP, and making,
 * dropping and using branches and tags.
 */
@NullMarked
package dev.tarn.engine.history;

import org.jspecify.annotations.NullMarked;
