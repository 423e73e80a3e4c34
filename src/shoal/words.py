"""Numbers, counts and lists as plain text. Nothing heavy is imported."""

import math
import re
from collections.abc import Iterable

MISSING = "–"
_IRREGULAR = {"person": "people", "child": "children", "fish": "fish", "series": "series"}
_SMALL = ("none", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def _magnitude(value: float) -> int:
    """The power of ten of the leading digit."""
    return math.floor(math.log10(abs(value)))


def decimals(error: float | None, digits: int = 2) -> int | None:
    """The decimal places that show `digits` figures of an error; None if it says nothing."""
    if not error or not math.isfinite(error):
        return None
    return digits - 1 - _magnitude(error)


def number(
    value: float | None, error: float | None = None, *, digits: int = 3, places: int | None = None
) -> str:
    """A number to two significant digits of its `error`, else to `places`, else to `digits`.

    Digits before the decimal point are kept. Only those past the fifth are rounded to zeros, and
    only where the error is that large.
    """
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    if places is None:
        places = decimals(error)
    if value and places is not None and places < 0:  # The error is in the hundreds, or more.
        value = round(value, min(0, max(places, 4 - _magnitude(value))))
    if places is None:
        places = digits - 1 - _magnitude(float(f"{value:.{digits}g}")) if value else 0
    # Powers of ten, for what is too large or too small to write out.
    if value and (abs(value) >= 1e15 or (places > 7 and abs(value) < 1e-4)):
        figures = min(max(places + _magnitude(value), digits - 1), 5) if places > 7 else digits - 1
        mantissa, power = f"{value:.{figures}e}".split("e")
        return f"{mantissa}e{int(power)}".replace("-", "−")
    places = min(max(places, 0), 12) if value or places <= 7 else 0
    return f"{value:z,.{places}f}".replace("-", "−")


def exact(value: float) -> str:
    """A setting or an observation as it was given, with no padding: 50, 0.005, 10,000."""
    return f"{value:z,.{15 if abs(value) >= 1e9 else 12}g}".replace("-", "−")


def integer(value: float | None) -> str:
    """A whole number with thousands separators."""
    return number(value, places=0)


def interval(lower: float, upper: float) -> str:
    """`9.5 to 14.9`, in digits that follow the width."""
    error = (upper - lower) / 4
    # A lower end that is near zero gets more digits, so that it does not print as zero.
    fine = min(error, lower) if lower > error / 1000 else error
    return f"{number(lower, fine)} to {number(upper, error if error > 10 * fine else fine)}"


def interval_error(lower: float, upper: float) -> float:
    """The error by which to round an interval: a quarter of its width, or less to show its end."""
    error = (upper - lower) / 4
    return min(error, 5 * lower) if lower > error / 50 else error


def percent(share: float | None, places: int | None = None, *, signed: bool = False) -> str:
    """A share as a percentage that is never rounded to 0% or 100% unless it is exactly that."""
    if share is None or not math.isfinite(share):
        return number(share)
    size = abs(share) * 100
    if places is None:
        places = 1 if 0 < size < 9.95 or 99 < size < 100 else 0
    step = 10.0**-places
    if not signed and 0 < share * 100 < step / 2:
        return f"<{step:.{places}f}%"
    if not signed and 100 - step / 2 <= share * 100 < 100:
        return f">{100 - step:.{places}f}%"
    sign = "+" if signed and round(share * 100, places) > 0 else ""
    return f"{sign}{number(share * 100, places=places)}%"


def p_value(p: float | None) -> str:
    """A probability to three places, or `<0.001`."""
    return "<0.001" if p is not None and p < 0.001 else number(p, places=3)


def plural(noun: str) -> str:
    """The plural of an English noun or noun phrase. One that ends in a single s is left alone."""
    head, _, last = noun.rpartition(" ")
    if last in _IRREGULAR:
        return f"{head} {_IRREGULAR[last]}".strip()
    if re.search(r"(ss|us|x|z|ch|sh)$", noun):
        return noun + "es"
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun if noun.endswith("s") else noun + "s"


def a(noun: str) -> str:
    """`a zone`, `an age`, `a unit`."""
    vowel = re.match(r"(?!uni|us[ae]|eu|one)[aeiou]|hour", noun, re.IGNORECASE)
    return f"{'an' if vowel else 'a'} {noun}"


def agree(n: float, one: str, many: str) -> str:
    """The form that agrees with a count: `agree(n, "is", "are")`."""
    return one if n == 1 else many


def spelt(n: float, beside: float = 0) -> str:
    """A count without its noun: `none`, `four`, `1,204`.

    It is in digits if the number `beside` it would be, as in `3 of the 20`.
    """
    small = n in range(len(_SMALL)) and (beside < len(_SMALL) or not n)
    return _SMALL[int(n)] if small else integer(n)


def out_of(n: float, total: float) -> str:
    """`three of the six`, `3 of the 20`, `none of the 20`."""
    return f"{spelt(n, total)} of the {spelt(total)}"


def count(n: float, one: str, many: str | None = None) -> str:
    """`no rows`, `one row`, `seven rows`, `1,204 rows`."""
    return f"{spelt(n) if n else 'no'} {agree(n, one, many or plural(one))}"


def listing(items: Iterable[object], limit: int = 5, joiner: str = "and") -> str:
    """`A, B and C`; past `limit` items, `A, B, C, D, E and 12 more`."""
    names = [str(item) for item in items]
    if len(names) > limit + 1:
        names = [*names[:limit], f"{spelt(len(names) - limit)} more"]
    if len(names) < 2:
        return "".join(names)
    return f"{', '.join(names[:-1])} {joiner} {names[-1]}"


def named(noun: str, label: str, *, always: bool = False) -> str:
    """A label in a sentence. A bare code reads as a number, so it gets its noun: `Zone 4`, but
    `Smelt`. With `always`, as among several factors, so does any label that lacks it."""
    bare = len(label) < 3 or not label[0].isalpha()
    lacking = always and not label.casefold().startswith(noun.casefold())
    return f"{noun} {label}" if bare or lacking else label


def without_model(title: str) -> str:
    """A model's title where the word is understood: `gamma model` gives `gamma`."""
    return title.replace(" model", "", 1)


def capital(text: str) -> str:
    """The text with its first letter raised and the rest untouched. Not for a user's label."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    """The text, ending in a full stop unless it already ends a sentence."""
    text = text.strip()
    return text if not text or text[-1] in ".?!" else text + "."


def printable(text: str) -> str:
    """The text with no character that a terminal would act on."""
    return "".join(c if c.isprintable() else " " for c in text)


def shorten(label: str, width: int = 28) -> str:
    """A label cut in the middle to fit an axis, since labels often differ only at their ends."""
    if len(label) <= width:
        return label
    return f"{label[: width * 2 // 3]}…{label[width * 2 // 3 - width + 1 :]}"
