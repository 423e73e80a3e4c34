"""The account of a claims file."""

from shoal import words
from shoal.content import Topic, code, public_value
from shoal.data.dataset import Reconciliation
from shoal.topics.data.prose import skipped_lines


class Claims(Topic):
    """How the claims file was joined to the policies."""

    def applies(self) -> object:
        return self.c.spec.claims

    @property
    def _found(self) -> Reconciliation:
        assert self.c.analysis.account.claims
        return self.c.analysis.account.claims

    @public_value
    def file(self) -> str:
        """The claims file."""
        assert self.c.spec.claims
        return self.c.spec.claims.name

    @public_value
    def key(self) -> str:
        """The columns that name the policy."""
        return words.listing(map(code, self.c.spec.key))

    def all_used(self) -> str | None:
        """The number of claims, if none was left out: *All 640*."""
        return None if self._found.left_out else f"All {words.spelt(self._found.read)}"

    def used_of_read(self) -> str | None:
        """The claims used, if any was left out: *26,383 of the 26,639*."""
        found = self._found
        return words.out_of(found.used.claims, found.read) if found.left_out else None

    def unmatched(self) -> str | None:
        """The claims that match no policy: *two claims, in rows 4 and 9 of that file*."""
        found = self._found
        said = f"{words.count(found.unmatched, 'claim')}, in {found.unmatched_rows} of that file"
        return said if found.unmatched else None

    def no_amount(self) -> str | None:
        """The claims with no amount: *one has*, *12 have*."""
        return _have(self._found.no_amount)

    def repeated(self) -> str | None:
        """The claims with the policy and the amount of an earlier one: *12 have*."""
        return _have(self._found.repeated)

    def policies_with_several(self) -> str | None:
        """The policies with more than one claim: *12 policies*."""
        n = self._found.policies_with_several
        return words.count(n, "policy") if n else None

    def duplicate_keys(self) -> str | None:
        """Repeated policy keys: *two keys are duplicates, on four rows with three claims*."""
        found = self._found
        if not (n := found.duplicate_keys):
            return None
        return (
            f"{words.count(n, 'key')} {words.agree(n, 'is a duplicate', 'are duplicates')}, on "
            f"{words.count(found.duplicate_key_rows, 'row')} with "
            f"{words.count(found.duplicate_key_claims, 'claim')}"
        )

    def keys_are_unique(self) -> bool:
        """Whether no policy that is used shares its key."""
        return not self._found.duplicate_keys

    def own_count(self) -> str | None:
        """The policy file's own count, and whether it agrees with the claims file."""
        n, column = self._found.counts_differ, code(self.c.spec.count or "")
        if n is None:
            return None
        if not n:
            return f"{column}, agrees with the claims file for every policy used"
        return f"{column}, differs for {words.count(n, 'policy')}, where the claims file’s is used"

    def skipped(self) -> str:
        """The lines of the claims file that are not data."""
        return skipped_lines(self._found.skipped)


def _have(n: int | None) -> str | None:
    return f"{words.spelt(n)} {words.agree(n, 'has', 'have')}" if n else None
