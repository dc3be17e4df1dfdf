"""Testing on people who were left out of training."""
