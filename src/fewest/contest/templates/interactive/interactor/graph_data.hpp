// The game's data, for one size at a time.
// Positions, guesses, replies and answers are numbered from 0.
#pragma once

#include "common.hpp"

bool CONFIRM;  // the secret must be guessed, not only known
std::string HEADER;

Strings GUESSES;
Strings REPLIES;
Strings ANSWERS;

// A move is a position and a guess that is legal there. Moves are sorted by position.
Row MOVE_POSITIONS;
Row MOVE_GUESSES;
// By move: its replies, and the position that each leads to.
Rows MOVE_REPLIES;
Rows MOVE_PARTS;

// By position: its ending, counted from 1, or 0 if the game goes on.
Row ENDINGS;
// By position: the number of its candidates.
Row COUNTS;
// By position: the guesses that best play needs.
Row VALUES;
// By ending: the answers that are right.
Rows RIGHT_ANSWERS;

void load_data(Number size) {
  if (size == 0) {
    CONFIRM = false;
    HEADER = "";
    GUESSES = {"1"};
    REPLIES = {"breaks", "survives"};
    ANSWERS = {"0", "1"};
    MOVE_POSITIONS = read_row("0 ;");
    MOVE_GUESSES = read_row("0 ;");
    MOVE_REPLIES = read_rows("0 1 ;");
    MOVE_PARTS = read_rows("1 2 ;");
    ENDINGS = read_row("0 1 2 ;");
    COUNTS = read_row("2 1 1 ;");
    VALUES = read_row("1 0 0 ;");
    RIGHT_ANSWERS = read_rows("0 ;1 ;");
  }
}
