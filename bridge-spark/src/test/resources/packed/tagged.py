import os


def tag(id: int) -> str:
    return f"{os.environ['TAG']}{id}"
