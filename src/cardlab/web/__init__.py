"""The browser table: a FastAPI app and the frame of its page. Each game brings its own tab."""
