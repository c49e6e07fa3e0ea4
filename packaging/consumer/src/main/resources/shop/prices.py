from pathlib import Path

CURRENCY = (Path(__file__).parent / "currency.txt").read_text().strip()


def price_tag(amount: float) -> str:
    return f"{amount:.2f} {CURRENCY}"
