/**
 * Matrices, vector search, layers and bulk operations, for programs that write no kernel.
 *
 * <p>Each method runs on its queue's device, and treats its data as a launch does: what is absent is copied as needed,
 * and what is present is used where it is. It waits only for what returns to Java. A wrong shape or type, or an output
 * that shares an element with an input, is an {@link java.lang.IllegalArgumentException}, and changes nothing.
 */
package dev.gangway.library;
