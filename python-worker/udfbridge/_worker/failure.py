"""Describes an exception for the user: their frames, none of ours."""

import contextlib
import os
from traceback import TracebackException

OUR_FOLDER = os.path.dirname(os.path.dirname(__file__)) + os.sep
_MAX_CHARACTERS = 100_000


def user_traceback(error: BaseException) -> str:
    report = TracebackException.from_exception(error)
    _drop_our_frames(report)
    text = "".join(report.format())
    if len(text) > _MAX_CHARACTERS:
        text = text[: _MAX_CHARACTERS // 2] + "\n...\n" + text[-_MAX_CHARACTERS // 2 :]
    return text


def explain_load_failure(error: BaseException) -> str:
    cause = error.__cause__
    return f"{error}\n{user_traceback(cause)}".strip() if cause else str(error)


def _drop_our_frames(first: TracebackException) -> None:
    reports = [first]
    while reports:
        report = reports.pop()
        report.stack[:] = [
            frame
            for frame in report.stack
            if not frame.filename.startswith((OUR_FOLDER, contextlib.__file__, "<frozen importlib"))
        ]
        grouped = getattr(report, "exceptions", None) or []
        reports += filter(None, [report.__cause__, report.__context__, *grouped])
