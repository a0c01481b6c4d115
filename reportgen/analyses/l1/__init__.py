"""What only the L1 model has: coefficients, a loss by epoch, and decision regions."""
