"""`fewest serve`: a server on this machine, and the page that asks it."""
