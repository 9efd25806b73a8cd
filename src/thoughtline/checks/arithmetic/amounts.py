"""Works a formula out in each way that its units can be read, and compares that with the stated result."""

import math
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

from thoughtline.text.quantities import Quantity, sizes_in

_ROUNDED, _ROUGHLY = 0.025, 0.12
_HEDGE = re.compile(r"(?:[~≈]|\b(?:about|around|roughly|approx\w*\.?|nearly|almost|some|close to|say|maybe))\W*$", re.I)
_CONVERSIONS = {8, 100, 1e3, 1024, 1e6, 1024**2, 1e9}


@dataclass(frozen=True, slots=True)
class Amount:
    value: float
    dimensions: frozenset[tuple[str, int]] = frozenset()
    """Each with its exponent."""

    def __add__(self, other: "Amount") -> "Amount":
        if self.dimensions != other.dimensions:
            raise ArithmeticError("unlike amounts")
        return Amount(self.value + other.value, self.dimensions)

    def __sub__(self, other: "Amount") -> "Amount":
        return self + Amount(-other.value, other.dimensions)

    def __mul__(self, other: "Amount") -> "Amount":
        own, theirs = dict(self.dimensions), dict(other.dimensions)
        exponents = ((name, own.get(name, 0) + theirs.get(name, 0)) for name in own | theirs)
        return Amount(self.value * other.value, frozenset(pair for pair in exponents if pair[1]))

    def __truediv__(self, other: "Amount") -> "Amount":
        return self * Amount(1 / other.value, frozenset((name, -power) for name, power in other.dimensions))

    def __pow__(self, other: "Amount") -> "Amount":
        # Floats overflow at once where integers would grow without bound.
        if self.dimensions or other.dimensions or self.value < 0:
            raise ArithmeticError("no such power")
        return Amount(self.value**other.value)

    def __abs__(self) -> "Amount":
        return Amount(abs(self.value), self.dimensions)


Formula = Callable[..., Amount]


@dataclass(frozen=True, slots=True)
class Slip:
    stated: Quantity
    right: float
    """In the stated figure's unit."""


def _amount(figure: Quantity, *, binary: bool, as_rate: bool) -> Amount:
    figure = figure if as_rate else replace(figure, per=None)
    unit, per = (Amount(1, frozenset({(name, 1)} if name not in {"", "share"} else ())) for name in figure.dimension)
    return Amount(figure.amount(binary=binary)) * unit / per


def _worked(formula: Formula, amounts: Iterable[Amount]) -> Iterator[Amount]:
    try:
        if math.isfinite((amount := formula(*amounts)).value):
            yield amount
    except ArithmeticError:
        return


def with_units(formula: Formula, operands: Sequence[Quantity], result: Quantity) -> list[float]:
    """List the formula's values in the result's unit, where their dimensions agree. A "per day" may go unsaid."""
    found = []
    for given_rates, asked_rate, binary in product((True, False), (True, False), (False, True)):
        one = _amount(replace(result, number=1), binary=binary, as_rate=asked_rate)
        for amount in _worked(formula, [_amount(each, binary=binary, as_rate=given_rates) for each in operands]):
            found += [amount.value / one.value] if amount.dimensions == one.dimensions else []
    return list(dict.fromkeys(found))


def readings(formula: Formula, operands: Sequence[Quantity], result: Quantity) -> list[float]:
    """List every value that the formula may be meant to have, the likeliest first."""
    found, dimension = with_units(formula, operands, result), result.dimension[0]
    plain = [amount.value for amount in _worked(formula, [Amount(each.number) for each in operands])]
    if found and dimension == "data" and not any(each.number in _CONVERSIONS for each in operands if not each.unit):
        return found
    # With no unit among the operands, as in "4096 * 256 = 1 MB", the result may have been converted.
    sizes = sizes_in(dimension) if result.unit and all(each.dimension[0] != dimension for each in operands) else []
    own = (result.unit.size, result.unit.binary_size) if result.unit else ()
    converted = [value * size / one for value in plain for size in sizes for one in own]
    # "30% of 100 = $30"
    found += with_units(formula, operands, replace(result, unit=None)) if dimension != "share" else []
    return [*found, *plain, *(value * result.scale for value in plain), *converted]


def is_hedged(text: str, figure: Quantity) -> bool:
    return bool(_HEDGE.search(text[max(0, figure.start - 20) : figure.start]))


def agrees(value: float, stated: Quantity, *, hedged: bool = False, slack: float = 0) -> bool:
    """Tell whether the stated figure is the value, rounded either way."""
    difference, size = abs(value - stated.number), abs(value)
    if difference < stated.step * 0.999 or difference <= size * max(slack, _ROUGHLY * hedged, 1e-12):
        return True
    digits = str(round(abs(stated.number) / stated.step))
    last_digit = stated.step * 10 ** (len(digits) - len(digits.rstrip("0")))
    return difference <= last_digit / 2 and difference <= size * (2 * _ROUGHLY if hedged else _ROUNDED)
