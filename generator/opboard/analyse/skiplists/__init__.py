"""Other tools' skip and xfail lists: import one, export one, or bring one up to date."""
