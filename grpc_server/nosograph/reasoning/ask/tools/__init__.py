"""What the agent can call. A tool takes the inquiry and earlier results, and its docstring is its manual."""
