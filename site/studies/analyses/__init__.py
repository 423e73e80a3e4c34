"""Seven studies of hierarchical modelling, behind the pages of the site. Not public interface."""
