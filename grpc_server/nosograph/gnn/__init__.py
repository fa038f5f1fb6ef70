"""Graph neural networks on the users' own graphs."""
