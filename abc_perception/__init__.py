"""Traffic-sign perception that answers "urgent?" before it answers "which sign?"."""
