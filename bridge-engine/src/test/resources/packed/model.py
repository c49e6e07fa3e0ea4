from pathlib import Path


def weight() -> str:
    return (Path(__file__).parent / "weights.txt").read_text().strip()
