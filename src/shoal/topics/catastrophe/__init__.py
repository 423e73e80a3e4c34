"""The catastrophe study: event rates, return periods and covers."""
