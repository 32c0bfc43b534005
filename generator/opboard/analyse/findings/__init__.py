"""The few patterns that explain what happened in a run, most important first."""
