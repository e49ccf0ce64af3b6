-- Allocates a megabyte until the cursor is closed. DuckDB may ignore a much smaller release.
create temporary table reserve as select range as padding from range(100000);
