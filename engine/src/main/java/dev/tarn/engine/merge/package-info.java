/**
 * MERGE BRANCH, CHERRY PICK, REVERT and RESTORE BRANCH. The table layer plans each; here it is held
 * to the user's rights, and its conflicts are told as far as the user may know them.
 */
@NullMarked
package dev.tarn.engine.merge;

import org.jspecify.annotations.NullMarked;
