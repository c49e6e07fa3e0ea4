/**
 * Runs Python functions from Java. Start at {@link dev.udfbridge.Bridge}.
 *
 * <ul>
 *   <li>Name the code with {@link dev.udfbridge.PythonModule}, and a function in it with {@link
 *       dev.udfbridge.Udf}.
 *   <li>Stream many rows through it with a {@link dev.udfbridge.Pipeline}.
 *   <li>Call it from a service as a {@link dev.udfbridge.UdfFunction}.
 * </ul>
 *
 * <p>This package is the whole API, with {@code dev.udfbridge.types} and {@code
 * dev.udfbridge.error}. The packages {@code core}, {@code engine}, {@code arrow} and {@code pickle}
 * are internal.
 */
package dev.udfbridge;
