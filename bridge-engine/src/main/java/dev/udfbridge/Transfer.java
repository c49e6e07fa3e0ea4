package dev.udfbridge;

import java.util.List;

/**
 * What one crossing of a plan sends to Python.
 *
 * @param columns for each input of the crossing, the positions of its columns that are sent
 * @param pandas whether the functions get pandas objects
 */
public record Transfer(List<List<Integer>> columns, boolean pandas) {}
