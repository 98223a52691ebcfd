"""States a strategy as a greedy rule and its fewest exceptions."""
