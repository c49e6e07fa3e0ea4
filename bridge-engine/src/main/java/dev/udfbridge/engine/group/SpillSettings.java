package dev.udfbridge.engine.group;

import dev.udfbridge.error.SetupException;
import java.nio.file.Path;

/**
 * When and where rows go to disk.
 *
 * @param budgetBytes the memory for rows that are being grouped, and for the tables of their keys
 * @param folder where the files go; they have no name there, so none can be left behind
 */
public record SpillSettings(long budgetBytes, Path folder) {
  public static final long DEFAULT_BUDGET_BYTES = 256L << 20;

  public SpillSettings {
    if (budgetBytes < 1) {
      throw new SetupException(
          "The spill budget is %d bytes. Give a size above zero.".formatted(budgetBytes));
    }
  }
}
