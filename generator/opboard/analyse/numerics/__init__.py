"""How far off a numerical failure is: rounding, lost precision, a wrong result or NaN."""
