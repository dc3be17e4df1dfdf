"""What the models learn from: labelled motion as many bodies and trackers would give it."""
