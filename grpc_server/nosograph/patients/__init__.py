"""Patients who stay in the systems that hold them."""
