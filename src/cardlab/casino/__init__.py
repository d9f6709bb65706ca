"""What users get from the casino's game: charts and their costs, advice, a report section, a table, an environment."""
