"""How well the model predicts rows that were held out of the fit."""
