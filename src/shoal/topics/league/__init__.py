"""The league table and its funnel plot."""
