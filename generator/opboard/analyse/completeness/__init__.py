"""Whether everything ran, judged within a run and against its history."""
