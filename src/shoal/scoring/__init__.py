"""A fitted model as tables that can be stored, and used on other rows without refitting.

A `Tariff` is a product of `Formula`s, such as frequency and severity. A formula is a link and a sum
of `EffectTable`s. A table holds an effect, with its posterior draws, for each entry of a `Grid`,
whose axes are a column's `Levels` or the `Knots` along a number.
"""
