"""The process state that one function could change under another."""

import os
import time
from typing import NamedTuple


class Surroundings(NamedTuple):
    folder: str | None
    environment: dict[bytes, bytes]

    @staticmethod
    def now() -> "Surroundings":
        try:
            folder = os.getcwd()
        except FileNotFoundError:
            folder = None
        return Surroundings(folder, dict(os.environb))

    def restore(self) -> "Surroundings":
        """Puts these back, and gives the ones that were in force."""
        before = Surroundings.now()
        if before.folder != self.folder and self.folder and os.path.isdir(self.folder):
            os.chdir(self.folder)
        if before.environment != self.environment:
            for name in before.environment.keys() - self.environment.keys():
                del os.environb[name]
            os.environb.update(self.environment)
            time.tzset()
        return before
