"""An author's Markdown, woven with a small report."""

import pandas as pd
import pytest
from passages import plain, undrawn

from shoal import analyse
from shoal.document import Report, templates
from shoal.document.catalogue import Catalogue
from shoal.document.weave import weave
from shoal.errors import ShoalError
from shoal.spec import Spec

ABSENT = "`{python} report.cap.amount`"


@pytest.fixture(scope="module")
def report():
    rows = pd.DataFrame({"Zone": list("ABC") * 5, "Paid": [i * i % 17 + 1 for i in range(15)]})
    result = analyse(rows, group="Zone", value="Paid", family="normal", validation="none")
    return undrawn(Catalogue(result.analysis))


def reworded(report: Report, **wording) -> Report:
    changed = object.__new__(Report)
    vars(changed).update(vars(report), spec=report.spec.model_copy(update=wording))
    return changed


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Three `{python} nouns.groups`.", "Three zones."),
        ("`{python} nouns.a_group.capitalize()` pays.", "A zone pays."),
        ("`{python} len(report.frame('estimates')) - 1` of them.", "3 of them."),
        ("`{python} 0` is a number.", "0 is a number."),
        (f"One. Capped at {ABSENT}. Two.", "One. Two."),
        (f"One.\n{ABSENT} is the cap.\nTwo.", "One. Two."),
        (f"Whole (capped at {ABSENT}) and sound.", "Whole and sound."),
        (f"Whole[, capped at {ABSENT},]{{.optional}} and sound.", "Whole and sound."),
        (f"- Kept\n- Capped at {ABSENT}", "Kept"),
        ('Is [not ]{when="not report.rating"}rated[ at all]{when="1 > 2"}.', "Is not rated."),
        ('::: {when="report.events"}\nGone.\n:::\n\nKept.', "Kept."),
        ('# A {when="report.events"}\n\nGone.\n\n## B\n\nGone.\n\n# C\n\nKept.', "C Kept."),
        ("Kept (@fig-exceedance). So is @sec-rating gone.", "Kept."),
        ("Kept. <!-- `{python} 1 / 0` --> Too.", "Kept. Too."),
    ],
)
def test_what_is_written_reads_as_it_should(report, written, read):
    assert plain(weave(written, report).markdown) == read


@pytest.mark.parametrize(
    ("written", "message"),
    [
        ("`{python} report.estimates.higest`", "Did you mean 'highest'"),
        ("`{python} report.estimate.highest`", "Did you mean 'estimates'"),
        ("`{python} report.highest`", "Did you mean 'estimates.highest'"),
        ("`{python} nouns.grups`", "Did you mean 'groups'"),
        ("`{python} noun.groups`", "Did you mean 'nouns'"),
        ("`{python} report.estimates`", "is a topic"),
        ('::: {when="False"}\n`{python} report.cap.amont`\n:::', "Did you mean 'amount'"),
        ('::: {when="False"}\n`{python} nouns.grups`\n:::', "Did you mean 'groups'"),
        ('```{python}\nreport.figure("caterpilar")\n```', "Did you mean 'caterpillar'"),
        ("`{python} 1 / 0`", "ZeroDivisionError"),
    ],
)
def test_a_fault_stops_with_its_cause(report, written, message):
    with pytest.raises(ShoalError, match=message):
        weave(written, report)


def test_a_changed_figure_that_does_not_apply_drops_out(report):
    written = 'Kept.\n\n```{python}\nreport.figure("exceedance") + labs(title="Mine")\n```'
    assert plain(weave(written, report).markdown) == "Kept."


@pytest.mark.parametrize("job", ["article", "rating"])
def test_words_added_at_the_end_appear(report, job):
    woven = weave(templates.document(job) + "\nMine.\n", report)
    assert "Mine." in woven.markdown
    assert woven.cells == [], "A plain report leaves Quarto no cell to typeset."


def test_omit_takes_only_names_that_exist(report):
    written = "# A {#sec-mine}\n\nGone.\n\n# B\n\nKept."
    assert plain(weave(written, reworded(report, omit=("mine",))).markdown) == "B Kept."
    with pytest.raises(ShoalError, match=r"omit names 'mien'.*'mine'"):
        weave(written, reworded(report, omit=("mien",)))


def test_the_brief_edition_keeps_the_marked_sections(report):
    written = "# A {#sec-a .brief}\n\nKept (@sec-b).\n\n# B {#sec-b}\n\nGone."
    assert plain(weave(written, reworded(report, brief=True)).markdown) == "A Kept."


@pytest.mark.parametrize(
    ("keys", "job"),
    [
        ({"value": "x"}, "article"),
        ({"count": "n", "trials": "t"}, "article"),
        ({"count": "n", "exposure": "e"}, "rating"),
        ({"value": "x", "count": "n"}, "rating"),
        ({"value": "x", "time": "t", "catastrophe": True}, "catastrophe"),
        ({"count": "n", "exposure": "e", "document": "article"}, "article"),
    ],
)
def test_the_job_chooses_the_document(keys, job):
    assert templates.job(Spec(group="g", **keys)) == job
