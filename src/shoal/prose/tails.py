"""The tail models of a catastrophe study."""

from shoal import words
from shoal.catastrophe.severity import CLEAR_ERRORS, CLEAR_GAP
from shoal.catastrophe.tails import model
from shoal.catastrophe.tails.families import TAILS
from shoal.content import Equation, Prose, Topic
from shoal.content.catastrophe import OfStudy, settings


class Tails(OfStudy, Topic):
    """The families fitted to single losses."""

    def count(self) -> str:
        """*three families*."""
        return words.count(len(self.study.families), "family")

    def clear_gap(self) -> str:
        """What rules a family out: *4 in log score and by 2 standard errors*."""
        return f"{CLEAR_GAP:g} in log score and by {CLEAR_ERRORS:g} standard errors"

    def ruled_out(self) -> str:
        """*the Weibull*, or *none*."""
        families = self.study.families
        out = (f"the {TAILS[name].title}" for name in families.index[~families.plausible])
        return words.listing(out) or "none"

    def reason(self) -> str:
        """Why the leading tail leads: *it scores best*."""
        study = self.study
        if settings(self.c).severity:
            return "the settings ask for it"
        if study.families.gap[study.leading] == 0:
            return "it scores best"
        if study.leading != next(iter(TAILS)):
            return "it is the best of those that reproduce the largest and total loss"
        return "it is the usual choice, and no sound family scores clearly better"

    def unreliable(self) -> str | None:
        """How many events have no reliable score."""
        n = int(self.study.families.unreliable.iloc[0])
        return self.c.rows(n) if n else None

    def multiples_of_worst_year(self) -> str:
        """The key loss over the worst year, across the families: *1.2 to 3.5*."""
        reach = self.study.key_losses / self.study.history.loss.max()
        return f"{reach.min():,.1f} to {reach.max():,.1f}"

    def multiple_of_record(self) -> str | None:
        """The key return period over the years observed, if it is the longer."""
        times = self.study.key_period / self.study.years
        return f"{times:,.1f}" if times > 1 else None

    def survival(self) -> Prose:
        """The leading tail's equation."""
        tail = TAILS[self.study.leading]
        where = rf", \quad {tail.symbols}" if tail.symbols else ""
        return Equation(rf"P(X > x) = {tail.survival_tex}{where}")

    def median_is_approximate(self) -> bool:
        """Whether its parameter m is only close to the median."""
        return TAILS[self.study.leading].approximate

    def typical_shape(self) -> str:
        """The posterior median of its shape, for a typical group."""
        return words.number(self.study.families["shape"][self.study.leading])

    def hyperpriors(self) -> Prose:
        """The equations of its hyperpriors."""
        shape = TAILS[self.study.leading].typical_shape
        return [
            Equation(
                rf"\mu \sim \text{{Normal}}(\mu_0,\ {model.LEVEL_SD:g}), \quad "
                rf"\nu \sim \text{{Normal}}(\ln {shape:g},\ {model.SHAPE_SD:g})"
            ),
            Equation(
                rf"\tau \sim \text{{HalfNormal}}({model.BETWEEN_SCALE:g}), \quad "
                rf"\omega \sim \text{{HalfNormal}}({model.SHAPE_BETWEEN_SCALE:g})"
            ),
        ]
