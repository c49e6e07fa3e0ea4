"""What a function can ask about its task."""

from __future__ import annotations


class TaskContext:
    """A partition here is one worker's share of a job. There are no stages and no retries."""

    current: TaskContext | None = None

    def __init__(self, partition: int) -> None:
        self._partition = partition

    @classmethod
    def get(cls) -> TaskContext | None:
        return cls.current

    def partitionId(self) -> int:
        return self._partition

    def taskAttemptId(self) -> int:
        return self._partition

    def stageId(self) -> int:
        return 0

    def attemptNumber(self) -> int:
        return 0

    def getLocalProperty(self, key: str) -> None:
        return None
