from types import SimpleNamespace

import pandas as pd
from matplotlib.text import Text
from plotnine import theme_get
from specimen import ACCOUNT, SPEC, points

from shoal.content import Context
from shoal.content.style import Style
from shoal.document.drawing import draw, house_style, indexed
from shoal.document.fonts import typefaces


def fonts_for(labels):
    estimates = SimpleNamespace(levels=pd.DataFrame({"Region": labels}))
    analysis = SimpleNamespace(spec=SPEC, estimates=estimates, account=ACCOUNT, monitoring=None)
    return typefaces(Context(analysis))


def test_dollar_signs_are_not_mathematics_and_the_default_theme_returns():
    before = theme_get()
    with house_style(Style(), fonts_for(["a"]).families):
        plot = points([r"$\nonsense{$", "$1k-$5k"])
    assert theme_get() == before
    texts = [text for text in plot.draw().findobj(Text) if "$" in text.get_text()]
    assert texts
    assert not any(text.get_parse_math() for text in texts)
    assert indexed(draw(plot, 2, 1, dpi=100)).convert("RGB").getpixel((199, 0)) == (255, 255, 255)


def test_the_house_font_draws_european_labels():
    assert fonts_for(["Łódź", "Αθήνα", "Zürich"]) == fonts_for(["a"])


def test_a_label_that_no_font_can_draw_is_named_with_the_remedy():
    found = fonts_for(["North", "Site \U00016f00"])
    assert found.missing == "\U00016f00"
    assert "Site \U00016f00" in found.notice
    assert "North" not in found.notice
    assert "Install a font" in found.notice
