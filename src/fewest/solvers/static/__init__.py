"""Static strategies: all the guesses are fixed beforehand."""
