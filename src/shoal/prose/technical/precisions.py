"""The posterior precisions, alone and with the means."""

import numpy as np
from scipy import stats

from shoal import words
from shoal.arrays import Array
from shoal.content import Context, Prose, item, ref
from shoal.explore.beliefs import precisions
from shoal.explore.draws import quantiles
from shoal.explore.shapes import FEWEST_FOR_SHAPE
from shoal.models.moments import ratio
from shoal.prose.technical import terms
from shoal.prose.technical.means import overlap, skewness

_SLIGHT, _STRAINED = 0.1, 2


def _strain(c: Context, groups: Array, fitted: Array) -> str:
    """The group whose fitted spread is furthest from its own, if that is far."""
    m = c.part.sample.moments
    judged = (m.n[groups] >= FEWEST_FOR_SHAPE) & ~m.tied[groups]
    own = np.sqrt(ratio(m.squares, m.df * m.row_weight))[groups]
    gap = np.abs(np.log(np.where(judged, own, fitted) / fitted))
    if gap[j := int(gap.argmax())] < np.log(_STRAINED):
        return ""
    return (
        f" For {terms.name(c, groups[j])} the model’s standard deviation is {c.amount(fitted[j])}, "
        f"although that of its {c.rows(m.n[groups[j]])} is {c.amount(own[j])}."
    )


@item("txt-precisions", per_part=True)
def posterior_precisions(c: Context) -> Prose:
    """Their range, shape and separation."""
    fit, (groups, cut) = c.part.requested, terms.shown(c)
    if (draws := precisions(fit, groups)) is None:
        return None
    lower, median, upper = quantiles(draws, [0.025, 0.5, 0.975])
    ends = " to ".join(
        f"{terms.rough(median[j])} for {terms.name(c, groups[j])}"
        for j in (median.argmin(), median.argmax())
    )
    sds = " and ".join(c.amount(value**-0.5) for value in (median.min(), median.max()))
    among = f" Among the {c.groups(len(groups))} shown, the" if cut else " The"
    return [
        "Precision is the reciprocal of variance: the higher it is, the more alike the "
        f"{c.nouns.rows} of one {c.nouns.group} are.{among} posterior median runs from {ends}, "
        f"which are standard deviations of {sds}.{_strain(c, groups, median**-0.5)}",
        f"{ref('fig-precision-histograms')} shows the posteriors. {skewness(c, groups, draws)} On "
        f"one axis ({ref('fig-precision-densities')}), "
        f"{overlap(c, lower, upper)}{' shown' * bool(cut)}.",
    ]


@item("txt-joint", per_part=True)
def joint(c: Context) -> Prose:
    """The dependence of mean and precision, measured, and the count of zero precisions."""
    fit, (groups, cut) = c.part.requested, terms.shown(c)
    if (draws := precisions(fit, groups)) is None:
        return None
    pairs = zip(fit.expected[:, groups].T, draws.T, strict=True)
    rho = np.array([stats.spearmanr(mean, precision).statistic for mean, precision in pairs])
    ends = " to ".join(
        f"{words.number(rho[j], places=2)} for {terms.name(c, groups[j])}"
        for j in (rho.argmin(), rho.argmax())
    )
    said = (
        f"{ref('fig-joint')} shows the {terms.target(c)} and the precision together. Their rank "
        f"correlation over the draws runs from {ends}. "
    )
    slight = max(_SLIGHT, 3 / len(fit) ** 0.5)
    negative, positive = int((rho < -slight).sum()), int((rho > slight).sum())
    if not negative and not positive:
        said += (
            "That is slight: knowing one says little about the other."
            if slight == _SLIGHT
            else "With so few draws, that cannot be told from none."
        )
    elif not positive:
        where = "throughout" if negative == len(rho) else f"for {c.groups(negative)}"
        said += (
            f"It is negative {where}: a draw with a higher mean tends to have a larger variance, "
            "so the two uncertainties should not be combined as if independent."
        )
    else:
        said += (
            "Where it is far from zero, the two uncertainties should not be combined as if "
            "independent."
        )
    zeros = int((draws == 0).sum())
    j = int(draws.min(axis=0).argmin())
    count = f"Of the {draws.size:,} draws of a precision{' in the figure' * bool(cut)}, "
    if zeros:
        count += (
            f"{words.spelt(zeros)} {words.agree(zeros, 'is', 'are')} zero, which is an infinite "
            "variance."
        )
    else:
        count += (
            f"none is zero. The smallest is {terms.rough(draws.min())}, for "
            f"{terms.name(c, groups[j])}."
        )
    return [said, count]
