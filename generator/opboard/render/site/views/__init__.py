"""The records that templates show: tables, matrices, charts and links."""
