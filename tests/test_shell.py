"""Suggested commands keep a user's text as text."""

import sys

import pytest

from shoal.shell import quote


@pytest.mark.parametrize(
    ("word", "posix", "windows"),
    [
        ("Zone:Class", "Zone:Class", "Zone:Class"),
        ("Year>=2020", "'Year>=2020'", '"Year>=2020"'),
        (r"C:\My data\a.csv", r"'C:\My data\a.csv'", r'"C:\My data\a.csv"'),
        ("", "''", '""'),
        ("$(O'Neill)", """'$(O'"'"'Neill)'""", "'$(O''Neill)'"),
    ],
)
def test_each_system_gets_its_own_quotes(word, posix, windows, monkeypatch):
    for platform, expected in (("linux", posix), ("win32", windows)):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "platform", platform)
            quoted = quote(word)
        assert quoted == expected
