"""Code that chooses the tools for a question. Each route answers, declines, or passes with None."""
