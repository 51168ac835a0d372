/** The statements that list and describe objects: SHOW, DESCRIBE and SUMMARIZE. */
@NullMarked
package dev.tarn.engine.system.show;

import org.jspecify.annotations.NullMarked;
