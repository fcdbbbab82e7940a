"""One file for each kind of page: it turns the catalog into the plain data that its template shows."""
