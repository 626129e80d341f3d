package io.holdfast.simulation;

/**
 * A broken promise.
 *
 * @param check the promise, in a few words
 * @param cause the exception that showed it, or null
 */
record Violation(String check, String detail, Throwable cause, long time) {}
