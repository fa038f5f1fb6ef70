"""From the words of a question to concepts and cues."""
