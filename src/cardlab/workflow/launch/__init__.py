"""From a command to one finished and tracked run."""
