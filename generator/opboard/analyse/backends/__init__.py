"""Find the backend and configuration of each report."""
