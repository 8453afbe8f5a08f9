"""What the Lightning and Larq backends share: rows, schedule, choice of epoch, and the final check."""
