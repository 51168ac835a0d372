/** The relations and functions that describe a lake and a session. */
@NullMarked
package dev.tarn.engine.system;

import org.jspecify.annotations.NullMarked;
