"""One module a report section: numbers in, typed evidence out."""
