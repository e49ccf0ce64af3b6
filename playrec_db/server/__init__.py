"""The HTTP interface, which `playrec serve` runs. docs/http.md describes it."""
