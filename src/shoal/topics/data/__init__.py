"""The data: the columns used, the rows left out, and cautions about the rest."""
