"""Every sentence about a run, written from codes and fields."""
