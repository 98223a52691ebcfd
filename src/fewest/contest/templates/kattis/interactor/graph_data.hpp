// The game's data. Positions, guesses, replies and answers are numbered from 0.
#pragma once

#include "common.hpp"

const int MAX_GUESSES = 1;
const bool CONFIRM = false;  // the secret must be guessed, not only known
const std::string HEADER = "";
const Number SECRET_COUNT = 2;

const Strings GUESSES = {"1"};
const Strings REPLIES = {"breaks", "survives"};
const Strings ANSWERS = {"0", "1"};

// A move is a position and a guess that is legal there. Moves are sorted by position.
const Row MOVE_POSITIONS = read_row("0 ;");
const Row MOVE_GUESSES = read_row("0 ;");
// By move: its replies, and the position that each leads to.
const Rows MOVE_REPLIES = read_rows("0 1 ;");
const Rows MOVE_PARTS = read_rows("1 2 ;");

// By position: its ending, counted from 1, or 0 if the game goes on.
const Row ENDINGS = read_row("0 1 2 ;");
// By position: the number of its candidates.
const Row COUNTS = read_row("2 1 1 ;");
// By position: the guesses that best play needs.
const Row VALUES = read_row("1 0 0 ;");
// By ending: the answers that are right.
const Rows RIGHT_ANSWERS = read_rows("0 ;1 ;");
