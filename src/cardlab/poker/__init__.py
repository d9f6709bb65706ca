"""What Kuhn and Leduc poker add to the lab. The games themselves are in `games/poker/`."""
