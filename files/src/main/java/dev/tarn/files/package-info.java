/**
 * What reading and writing people's files have in common: formats, compression, options and scratch
 * space.
 */
@NullMarked
package dev.tarn.files;

import org.jspecify.annotations.NullMarked;
