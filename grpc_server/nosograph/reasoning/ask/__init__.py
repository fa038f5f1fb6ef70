"""noso.ask: code reads the question and calls tools; a language model takes over where it cannot."""
