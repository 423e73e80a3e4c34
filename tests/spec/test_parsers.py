"""Whatever is typed for a setting gives a spec that can be stored, or a clear message."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shoal.errors import ShoalError
from shoal.spec import Spec
from shoal.spec.load import validated

seeded = settings(max_examples=100, deadline=None, derandomize=True, database=None)
NUMBER = st.sampled_from(
    ["0", "1", "500", "1,000", "1_000", "2.5", "1e6", "1e999", "-1", "1.2.3", ".", "_", "٣", "nan"]
) | st.just("9" * 400)
DAY = st.sampled_from(["2018-07-01", "2023-02-30", "0000-01-01", "9999-12-31", "1990", "2021"])
PYTHONS_OWN = re.compile(r"could not convert|invalid literal|out of range|must be in|constrained-")


def phrases(*templates):
    """Each `#` becomes a number, sound or not, and each `@` a date. Some text may follow."""

    def filled(template):
        parts = re.split("([#@])", template)
        pieces = ({"#": NUMBER, "@": DAY | NUMBER}.get(part, st.just(part)) for part in parts)
        return st.tuples(*pieces, st.just("") | st.text(max_size=2)).map("".join)

    return st.one_of(*map(filled, templates))


def in_study(key):
    return lambda text: {"catastrophe": {key: text}}


SETTINGS = {
    "layer": (
        in_study("layers"),
        phrases("# xs #", "500x#, # reinstatements at #%", "5 xs 5, aad #, aal #", "# xs # annual"),
    ),
    "period": (in_study("period"), phrases("@..@", "@-@", "@ to @", "@")),
    "limit": (lambda text: {"limit": text}, phrases("#", "##", "-#")),
    "prior": (
        lambda text: {"priors": {"between": text}},
        phrases("half-t(#, #)", "normal(#)", "Half Normal(#)", "gamma(#,)", "(#)"),
    ),
    "condition": (
        lambda text: {"holdout": text},
        phrases("#", "#%", "x >= @", "x in #, '#", "`#` not in [#]", "= #", "x in ,"),
    ),
    "transform": (lambda text: {"transform": text}, phrases("log(x+#)", "log(x - #)", "log+#")),
}


@pytest.mark.parametrize("name", SETTINGS)
@seeded
@given(data=st.data())
def test_any_text_gives_a_spec_or_a_clear_message(name, data):
    keys, texts = SETTINGS[name]
    try:
        spec = validated(keys(data.draw(texts)))
    except ShoalError as error:
        assert not PYTHONS_OWN.search(str(error))
    else:
        assert Spec.model_validate_json(spec.model_dump_json()) == spec


@seeded
@given(*[st.integers(1, 10**12)] * 4, st.integers(0, 9), st.sampled_from(["{}", "{:,}", "{:_}"]))
def test_a_written_layer_reads_back(limit, attachment, aad, aal, times, form):
    text = f"{form} xs {form}, {times} reinstatements at 50%, aad {form}, aal {form}"
    spec = validated(in_study("layers")(text.format(limit, attachment, aad, aal)))
    terms = tuple(spec.catastrophe.layers[0].model_dump().values())
    assert terms == (limit, attachment, times, 0.5, aad, aal, False)
