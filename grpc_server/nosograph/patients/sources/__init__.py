"""Reading patients from files and databases. No message here quotes a cell."""
