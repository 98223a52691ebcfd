"""The vocabulary: games, rules, problems and strategy trees."""
