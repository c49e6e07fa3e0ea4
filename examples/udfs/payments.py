"""A row function with keyword parameters, and a table function."""

from collections.abc import Iterator
from decimal import ROUND_DOWN, Decimal

from udfbridge import udtf


def label(amount: float, *, currency: str, digits: int = 2) -> str:
    return f"{currency} {amount:,.{digits}f}"


@udtf(returnType="month int, due decimal(12,2)")
class Instalments:
    def eval(self, total: Decimal, months: int) -> Iterator[tuple[int, Decimal]]:
        share = (total / months).quantize(Decimal("0.01"), ROUND_DOWN)
        for month in range(1, months):
            yield month, share
        # The last one takes the odd cents.
        yield months, total - share * (months - 1)
