"""Quarto runs this last: it puts the result files beside each report."""

from shoal.process import tune

if __name__ == "__main__":
    tune()
    from shoal.render.around import after

    after()
