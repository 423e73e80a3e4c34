"""What the document calls things, and which model it speaks of."""

from shoal import words
from shoal.content import Topic, public_value
from shoal.topics.common.phrases import model_name
from shoal.topics.title import factors


class Nouns(Topic):
    """The spec's `nouns`, or ones made from the column names. The documents shorten
    `report.nouns` to `nouns`."""

    per_part = whole = rates = in_audits = in_monitoring = True

    @public_value
    def group(self) -> str:
        """One group: *zone*."""
        return self.c.nouns.group

    @public_value
    def a_group(self) -> str:
        """The same with its article: *a zone*, *an age*."""
        return words.a(self.c.nouns.group)

    @public_value
    def groups(self) -> str:
        """Several: *zones*."""
        return self.c.nouns.groups

    @public_value
    def row(self) -> str:
        """One row of the data: *policy*."""
        return self.c.nouns.row

    @public_value
    def rows(self) -> str:
        """Several: *policies*."""
        return self.c.nouns.rows

    @public_value
    def value(self) -> str:
        """What a row measures: *weight*."""
        return self.c.nouns.value

    @public_value
    def event(self) -> str:
        """One of what is counted: *claim*."""
        return self.c.nouns.event

    @public_value
    def events(self) -> str:
        """Several: *claims*."""
        return self.c.nouns.events

    @public_value
    def quantity(self) -> str:
        """What is estimated: *mean weight*, *claim frequency*."""
        return self.c.quantity

    @public_value
    def rate_units(self) -> str | None:
        """The units of a rate: *claims per 1,000 policy years*."""
        c = self.c
        if c.kind == "pure-premium" and not c.spec.catastrophe:
            return f"{c.nouns.value} per {c.base}"
        return c.units if c.kind == "frequency" else None

    @public_value
    def factors(self) -> str:
        """What the data are grouped by: *district, group and age*."""
        return factors(self.c)

    @public_value
    def grouping(self) -> str:
        """What gets an estimate: *species*, or *combination of district and age*."""
        return "combination of " * (len(self.c.spec.group) > 1) + factors(self.c)


class Models(Topic):
    """Which model's figures lead."""

    @public_value
    def leading(self) -> str:
        """The model behind the reported figures: *gamma model*."""
        return model_name(self.c)

    @public_value
    def requested(self) -> str:
        """The model that the settings ask for, or else the default."""
        return model_name(self.c, "requested")

    @public_value
    def replaced(self) -> bool:
        """Whether the requested model was set aside for another."""
        return self.c.replaced
