package dev.udfbridge.engine.run;

import dev.udfbridge.engine.group.GroupSource;

/**
 * One grouped input of a step; a cogroup has two.
 *
 * @param keys the positions of the key columns
 * @param columns the positions of the columns that cross
 */
public record GroupedInput(GroupSource source, int[] keys, int[] columns) {}
