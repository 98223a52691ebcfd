ABOUT = "Makes a guess that the game does not have."
LINE = "? nothing"
