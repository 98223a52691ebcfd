"""The methods that value positions and choose guesses."""
