"""What everything else stands on: errors, files, settings, compilation, and the list of games."""
