"""Speech synthesis with Piper, for the extra `voice`. Piper itself is imported only in a process of its own."""
