"""The report formats. Each reader turns one file into a `Report`."""
