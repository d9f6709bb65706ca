"""What plays: fixed policies, tables, networks, search and outside programs."""
