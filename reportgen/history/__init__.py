"""What a run stores for later runs to compare with."""
