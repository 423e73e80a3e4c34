"""The priors and hyperpriors."""
