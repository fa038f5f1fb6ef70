"""noso.docs.*: literature as chunks in the graph, and answers in its words."""
