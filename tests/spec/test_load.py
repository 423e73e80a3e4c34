from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shoal.errors import ShoalError
from shoal.render.project import as_yaml, spec_block
from shoal.spec import Sampler, Spec
from shoal.spec.load import MAX_SPEC_BYTES, load_spec, parse_yaml, validated


@pytest.fixture
def written(tmp_path):
    def write(text, name="spec.yml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_scalars_are_text_until_the_spec_says_otherwise(written):
    text = "group: [008, null, 1.10]\nvalue: no\nweight: loss=paid\ntitle: 2024-01-31\nseed: 7"
    spec = load_spec(written(text))
    assert spec.group == ("008", "null", "1.10")
    assert (spec.value, spec.weight, spec.title, spec.seed) == ("no", "loss=paid", "2024-01-31", 7)


def test_an_empty_or_null_key_takes_its_default(written):
    assert load_spec(written("family:\nunits: null\nsampler:\n  draws: ~\nseed:")) == Spec()


def test_paths_follow_the_file_and_options_follow_the_working_folder(written, monkeypatch):
    file = written("data: a.csv\nprevious: old", "deep/spec.yml")
    monkeypatch.chdir(file.parents[1])
    spec = load_spec("deep/spec.yml")
    assert (spec.data, spec.previous) == (file.with_name("a.csv"), file.with_name("old"))
    assert load_spec(file, data="b.csv").data == load_spec("b.csv").data == Path.cwd() / "b.csv"


def test_options_override_the_file_key_by_key(written):
    file = written("group: [A, B]\nvalue: X\nsampler: {chains: 3, draws: 50}")
    spec = load_spec(file, group="C", value=None, sampler=Sampler(draws=60))
    assert (spec.group, spec.value) == (("C",), "X")
    assert (spec.sampler.chains, spec.sampler.draws) == (3, 60)


def test_a_new_transform_does_not_inherit_the_old_shift(written):
    file = written("transform: log\nshift: 50")
    assert load_spec(file, transform="identity").shift == 0
    assert load_spec(file, transform="log(x+3)").shift == 3
    assert load_spec(written("transform: log(x+50)"), shift=3).shift == 3
    assert load_spec(written("transform: log(x+50)\nshift: 50")).shift == 50
    with pytest.raises(ShoalError, match="but shift is 3"):
        load_spec(written("transform: log(x+50)\nshift: 3"))


def test_a_study_can_be_switched_on_and_off(written):
    events = "group: G\nvalue: V\ntime: T\ncatastrophe: "
    assert load_spec(written(events + "true")).catastrophe.period is None
    assert load_spec(written(events + "false")).catastrophe is None
    block = written(events + "{period: 1990-2000}")
    assert load_spec(block, catastrophe=True).catastrophe.period == (1990, 2000)
    assert load_spec(block, catastrophe=False).catastrophe is None


def test_a_quarto_file_gives_its_block_or_the_file_that_it_names(written):
    assert load_spec(written("title: !expr x\nshoal: {value: X}", "_quarto.yml")).value == "X"
    inner = written("data: a.csv", "specs/inner.yml")
    assert load_spec(written("shoal: specs/inner.yml")).data == inner.with_name("a.csv")
    with pytest.raises(ShoalError, match="no `shoal:` block"):
        load_spec(written("project: {}", "_quarto.yml"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("grup: A", "unknown key 'grup'. Did you mean 'group'"),
        ("sampler: {drws: 5}", "under 'sampler': unknown key 'drws'. Did you mean 'draws'"),
        ("sampler: {draws: 5}", "'sampler.draws' is '5'. It should be greater than or equal to 10"),
        ("validation: all", "'validation' is 'all'. It should be 'none', 'standard' or 'full'"),
        ("nouns: claim", "'nouns' is 'claim'. It should be a block"),
        ("predict: [a, [b]]", "'predict item 2' is a list"),
        ("priors: {groups: {A: {mean: 1}}}", "'priors.groups.A.sd' is missing"),
        ("value: A\ngroup: G\nvalue: B", "spec.yml, line 3: 'value' is given twice"),
        ("value: A\ntitle: a: b", "spec.yml, line 2"),
        ("- value", "must hold lines of `key: value`"),
        ("", "must hold lines of `key: value`"),
        ("notes: " + "[" * 2000, "spec.yml( is not valid YAML|, line 1)"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fault_is_named(written, text, message):
    with pytest.raises(ShoalError, match=message):
        load_spec(written(text))


def test_a_file_that_is_missing_long_or_not_text_is_refused(written, tmp_path):
    with pytest.raises(ShoalError, match=r"Cannot read .*absent\.yml"):
        load_spec(tmp_path / "absent.yml")
    with pytest.raises(ShoalError, match="too long"):
        load_spec(written("#" * (MAX_SPEC_BYTES + 1)))
    (tmp_path / "old.yml").write_bytes("title: réserves".encode("cp1252"))
    with pytest.raises(ShoalError, match="Save it as UTF-8"):
        load_spec(tmp_path / "old.yml")


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(min_size=1) | st.sampled_from(["null", "~", "008", "no", "<<", "="]))
def test_a_written_spec_reads_back_the_same(text):
    priors = {"between": "half-normal(0.1)"}
    keys = {"group": text, "title": text, "notes": [text], "base": {text: text}, "priors": priors}
    spec = validated(keys | {"shift": 1e-7 / 3})
    assert validated(parse_yaml(as_yaml(spec_block(spec)).decode(), "spec")) == spec


_WORDS = [
    *Spec.model_fields,
    "mean",
    "groups",
    "period",
    "column",
    "draws",
    "log",
    "1",
    "-1",
    "inf",
]
_SCALARS = st.sampled_from(_WORDS) | st.text("ax1(), <=-", max_size=6)
_VALUES = st.recursive(
    _SCALARS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_SCALARS, inner, max_size=2),
)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(list(Spec.model_fields)), _VALUES, st.text("ab: -[]{}!&*'\"\n\t?|%\0"))
def test_any_settings_give_a_spec_or_a_message(key, value, text):
    with suppress(ShoalError):
        assert isinstance(validated({key: value}), Spec)
    with suppress(ShoalError):
        assert isinstance(parse_yaml(text, "spec"), dict)


@pytest.mark.parametrize("tag", ["bool", "int", "float", "timestamp"])
def test_a_tagged_value_is_text_like_any_other(tag):
    assert parse_yaml(f"value: !!{tag} 008", "spec") == {"value": "008"}


@pytest.mark.parametrize("key", ["title", "data", "filter", "transform"])
def test_bytes_that_are_not_text_are_refused(key):
    with pytest.raises(ShoalError, match="not UTF-8"):
        load_spec(**{key: "caf\udce9"})


def test_a_seed_past_the_sampler_s_range_is_refused():
    with pytest.raises(ShoalError, match="'seed'"):
        load_spec(seed=2**64)
