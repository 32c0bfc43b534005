"""Join the parts of one run into a row per test, with its causes and fallout."""
