"""What users get from Lost Cities: the champion, search, coaching, its report section, its table and environments."""
