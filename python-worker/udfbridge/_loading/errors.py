"""Why a function did not load, in words for its author."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

# Modules that are installed under another name.
_PACKAGES = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "PyYAML",
}


class LoadError(Exception):
    """The function cannot be used. Its ``__cause__``, if any, came from the user's code."""


@contextmanager
def users_code(doing: str) -> Iterator[None]:
    """Turns whatever the user's code raises into a LoadError that starts with ``doing``."""
    try:
        yield
    except (LoadError, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise LoadError(f"{doing} failed with {_explained(error)}") from error


def missing_name(name: str, where: str, defined: list[str]) -> LoadError:
    from difflib import get_close_matches

    if not defined:
        return LoadError(
            f"{where} has no {name!r}, nor any public function. Check the file's name."
        )
    listed = ", ".join(defined[:30]) + (", ..." if len(defined) > 30 else "")
    by_lower = {known.lower(): known for known in defined}
    close = " or ".join(by_lower[match] for match in get_close_matches(name.lower(), by_lower))
    advice = f"Did you mean {close}?" if close else "Name one of those."
    return LoadError(f"{where} has no {name!r}. It defines {listed}. {advice}")


def _explained(error: BaseException) -> str:
    what = f"{type(error).__name__}: {error}".rstrip(".: ")
    if isinstance(error, ModuleNotFoundError) and error.name:
        module = error.name.partition(".")[0]
        return (
            f"{what}. If the module is yours, put it beside the function's file. If not, install "
            f"its package: {sys.executable} -m pip install {_PACKAGES.get(module, module)}"
        )
    if isinstance(error, SystemExit):
        return f'{what}. Move the code that exits under `if __name__ == "__main__":`.'
    return f"{what}."
