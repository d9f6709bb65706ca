"""The browser table: a FastAPI app, and plain JavaScript modules in static/."""
