"""Maps, and which places are neighbours."""
