"""From a referent to the form of an iconic gesture (GNetIc: Bergmann & Kopp)."""
