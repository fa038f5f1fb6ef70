"""Independent-cascade diffusion over any part of the graph."""
