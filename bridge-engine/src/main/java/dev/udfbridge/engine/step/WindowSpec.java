package dev.udfbridge.engine.step;

import java.io.Serializable;
import java.util.List;

/** A window's order and its frame, whose open ends are the extremes of an int. */
public record WindowSpec(List<String> order, int from, int to) implements Serializable {
  boolean isBounded() {
    return from != Integer.MIN_VALUE || to != Integer.MAX_VALUE;
  }

  @Override
  public String toString() {
    String first = from == Integer.MIN_VALUE ? "" : Integer.toString(from);
    String last = to == Integer.MAX_VALUE ? "" : Integer.toString(to);
    return "order " + order + ", " + (isBounded() ? "rows " + first + ":" + last : "whole group");
  }
}
