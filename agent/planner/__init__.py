"""From text or a referent to timed gestures: intents, a generator for each kind, and one scheduler."""
