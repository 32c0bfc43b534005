"""Turn cases into the rows that are stored: retries merged, text cleaned and secrets masked."""
