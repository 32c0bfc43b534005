"""Known failures as the skip lists of other tools. No list skips a test that it should spare."""
