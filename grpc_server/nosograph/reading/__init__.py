"""Opening the files that users bring: archives, XML, tables and the ids in them."""
