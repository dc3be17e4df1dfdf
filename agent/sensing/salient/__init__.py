"""The scorer of Yang & Narayanan: motion cut into segments, and a profile of the salient ones."""
