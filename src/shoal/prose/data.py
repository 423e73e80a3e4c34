"""The introduction's last paragraph, and the account of the data."""

from shoal import words
from shoal.content import Context, Prose, code, item, ref
from shoal.content.headline import EXCLUDED_SHOWN, extremes
from shoal.prose.base import model_name, named
from shoal.prose.cautions import rises_with_weight


@item("txt-introduction")
def introduction(c: Context) -> Prose:
    """Why these data need pooling, and a map of the report."""
    groups, volume = c.analysis.estimates.groups, c.volume
    small, large = extremes(groups, "volume")
    if c.spec.catastrophe:
        sizes = f"Here {words.a(c.nouns.group)} has at most {c.rows(groups.n.max())} to go on."
    elif small.volume == large.volume:
        sizes = f"Here every {c.nouns.group} has the same volume of data."
    elif c.kind == "known-se":
        errors = words.number(large.volume**-0.5), words.number(small.volume**-0.5)
        sizes = f"Here the standard errors run from {errors[0]} to {errors[1]}."
    elif volume:
        least, most = (
            words.integer(v) if v == round(v) else words.number(v)
            for v in (small.volume, large.volume)
        )
        sizes = (
            f"Here the volume of data ({volume}) runs from {least} for {named(c, small.group)} to "
            f"{most} for {named(c, large.group)}."
        )
    else:
        sizes = (
            f"Here the {c.nouns.groups} range in size from {c.rows(small.n)} "
            f"({named(c, small.group)}) to {words.spelt(large.n)} ({named(c, large.group)})."
        )
    replaced = c.analysis.requested != c.analysis.recommended
    which = f"the {model_name(c, 'requested')}, as first specified," if replaced else "the model"
    tested = "its convergence" if c.spec.validation == "none" else "the attempts to break it"
    return (
        f"{sizes} {ref('sec-data')} describes the data. {ref('sec-results')} gives the figures to "
        f"use{f', which come from the {model_name(c)}' if replaced else ''}. From "
        f"{ref('sec-model')} on, {which} is set out and examined. {ref('sec-validation')} reports "
        f"{tested}."
    )


def _meaning(c: Context) -> str:
    """How the named columns become the quantity."""
    spec = c.spec
    if spec.catastrophe:
        return ""
    if spec.weight:
        return (
            f"Each value of {code(str(spec.value))} is taken as an average of as many observations "
            f"as {code(spec.weight)} gives. Its variance is therefore inversely proportional to "
            "that weight, and observed figures are weighted averages."
        )
    if spec.se:
        return f"Each {spec.value} is taken to have the known standard error in {spec.se}."
    if spec.variance:
        return f"Each {spec.value} is taken to have the known variance in {spec.variance}."
    per = spec.exposure or spec.trials or (spec.count if spec.value else None)
    if per:
        return (
            f"The observed {c.quantity} is total {code(spec.value or spec.count or '')} over total "
            f"{code(per)}."
        )
    return ""


def _open_claims(c: Context) -> str:
    """What the observed figures and the totals make of claims with no amount."""
    unpriced, nouns = c.analysis.account.unpriced, c.nouns
    if not unpriced or c.kind == "severity":
        return ""
    said = (
        "In the observed figures and the actual totals, each "
        f"{nouns.event} with no amount stands at the average of those in its {nouns.group} that "
        f"have one. The total of {code(str(c.spec.value))} in {ref('tbl-variables')} is only what "
        "is recorded."
    )
    study = c.spec.catastrophe
    if study and study.threshold:
        said += (
            f" {words.capital(nouns.events)} with no amount are taken to reach the threshold as "
            f"often as the others in their {nouns.group}, so only that share of them is counted."
        )
    if study:
        said += " The tails, the layers’ experience and each year’s loss use recorded amounts only."
    elif c.spec.expected:
        said += " The model sees the same totals, carried by the rows that have amounts."
    return said


@item("txt-data")
def data(c: Context) -> Prose:
    """Where the data come from, and how they were read."""
    spec, account, sample = c.spec, c.analysis.account, c.analysis.sample
    place = "a data frame" if account.source == "data frame" else account.source
    place += f", sheet {account.sheet}" if account.sheet else ""
    about = f", and describe {spec.subject}" if spec.subject else ""
    said = [
        f"The data come from {place}{about}.",
        f"The analysis uses {c.rows(account.used)} covering {c.groups(sample.n_groups)}, and only "
        f"the columns listed here ({ref('tbl-variables')}).",
        words.sentence(f"Source: {spec.source}") if spec.source else "",
    ]
    how = [_meaning(c), _open_claims(c)]
    if rank := rises_with_weight(c):
        how.append(
            f"But {spec.value} rises with {spec.weight} (rank correlation {rank:.2f}), as totals "
            "would. If they are totals, the estimates are too high."
        )
    if spec.basis:
        how.append(words.sentence(f"Basis of the amounts: {spec.basis}"))
    elif spec.value:
        which = "Known amounts" if account.unpriced else "Values"
        how.append(f"{which} are used as recorded, with no adjustment.")
    if spec.missing:
        how.append(f"Read as no value: {words.listing(map(code, spec.missing), 20)}.")
    return " ".join(filter(None, said + how))


@item("txt-notes")
def notes(c: Context) -> Prose:
    """The user's notes."""
    return list(c.spec.notes)


def _skipped(entry: str) -> str:
    """`Row 4: blank` as `row 4 (blank)`."""
    rows, _, kind = entry.partition(": ")
    return f"{rows.lower()} ({kind})"


@item("txt-rows")
def rows(c: Context) -> Prose:
    """Read = used + excluded."""
    account = c.analysis.account
    every = "Both" if account.read == 2 else f"All {words.spelt(account.read)}"
    said = f"{every} rows read were used."
    if account.excluded:
        used = words.spelt(account.used, account.read)
        gone = words.agree(account.excluded, "was", f"{words.spelt(account.excluded)} were")
        why = f" ({ref('tbl-rows')})"
        if len(account.reasons) == 1:
            why = f": {next(iter(account.reasons))}"
        listed = len(account.excluded_rows)
        shown = words.agree(listed, "shows it", "lists them")
        if listed < account.excluded or listed > EXCLUDED_SHOWN:
            shown = "lists the first few for each reason"
        if c.spec.filter:
            shown = "lists rows left out for other reasons than the filter"
        said = (
            f"Of the {words.spelt(account.read)} rows read, {used} were used. The other {gone} "
            f"left out{why}."
        )
        if listed:
            said += f" {ref('tbl-excluded')} {shown}, as written in the file."
    if c.spec.filter:
        said += f" The settings keep only rows where {words.listing(c.spec.filter, 10)}."
        said += " The others are counted, and not shown." * bool(account.excluded)
    if skipped := words.listing(map(_skipped, account.skipped), 10):
        said += f" Skipped as not data, and not counted here: {skipped}."
    lost = account.lost.items() if len(account.lost) > 7 else ()
    shares = [f"{label}: {gone:,} of {read:,}" for label, (gone, read) in lost]
    losers = f"Over a tenth of the rows were left out for {words.listing(shares, 100)}."
    return [said, losers if shares else ""]


@item("txt-labels")
def labels(c: Context) -> Prose:
    """Bands, merges and spellings."""
    account = c.analysis.account
    said = [
        f"{column} was cut into {words.count(len(bands), 'band')}: {words.listing(bands, 30)}."
        for column, bands in account.bands.items()
    ]
    spellings, merges = (
        sum(map(len, kind.values())) for kind in (account.spellings, account.merged)
    )
    if spellings:
        said.append(
            f"Spellings that differ only in case, spacing or punctuation were merged for "
            f"{words.count(spellings, 'label')} ({ref('tbl-labels')})."
        )
    if merges:
        said.append(
            f"The settings form {words.count(merges, 'label')} from others ({ref('tbl-labels')})."
        )
    return " ".join(said)
