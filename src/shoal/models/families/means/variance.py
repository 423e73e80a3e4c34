"""How rows vary about their means: one formula.

    Var(x) = V₀(m)/w + s · (a · V₁(m)/w + b · V₂(m) + c · V₂(m)/w)

V₀ is the Poisson's or binomial's variance, for counts alone. V₁ grows as a count's variance does
and V₂ as a constant spread on the predictor's scale; so under a log they are m and m². The part
with b does not shrink with the row's weight w. The multiplier s has a population over each factor's
levels, and a slope on the group's predictor.
"""

from dataclasses import dataclass

from shoal.arrays import Array
from shoal.models.scales import Link


@dataclass(frozen=True)
class Variance:
    """The fitted formula."""

    link: Link
    counted: bool
    parts: Array
    """a, b and c."""
    multiplier: Array
    """s, for each group."""

    def pieces(self, mean: Array, n: Array | float, w: Array, w2: Array) -> list[Array]:
        """What V₀, a, b and c multiply in the variance of the total of `n` rows, whose weights sum
        to `w` and whose squared weights to `w2`."""
        if self.link.name == "identity":
            return [0 * mean * w, 0 * mean * w, w2 + 0 * mean, w + 0 * mean]
        square = self.link.slope(self.link.forward(mean)) ** 2
        if self.link.name == "log":
            return [self.counted * mean * w, mean * w, square * w2, square * w]
        # One trial cannot vary more than a binomial does.
        linear = mean * (1 - mean)
        return [linear * w, linear * (w - n), square * (w2 - w), 0 * mean * w]

    def of_total(self, pieces: list[Array], multiplier: Array) -> Array:
        """The variance that some pieces add up to."""
        a, b, c = self.parts
        return pieces[0] + multiplier * (a * pieces[1] + b * pieces[2] + c * pieces[3])

    def of_row(self, mean: Array, weight: Array, multiplier: Array) -> Array:
        """The variance of a row's value."""
        return self.of_total(self.pieces(mean, 1.0, weight, weight**2), multiplier) / weight**2
