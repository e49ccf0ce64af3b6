"""One reader per format. Most of them convert a file into rows for `table.read_table`."""
