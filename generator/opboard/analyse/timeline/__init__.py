"""Each test's record over the runs, and the changes, flakiness and support that it shows."""
