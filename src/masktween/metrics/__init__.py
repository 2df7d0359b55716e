"""How good masks are, and how sure a difference is."""
