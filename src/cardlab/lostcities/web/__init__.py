"""The Lost Cities table in the browser."""
