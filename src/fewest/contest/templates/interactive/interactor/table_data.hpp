// The game's data, for one size at a time.
// Guesses, secrets, replies and answers are numbered from 0.
#pragma once

#include "common.hpp"

bool CONFIRM;  // the secret must be guessed, not only known
std::string HEADER;
Number SECRET_COUNT;
bool CONSISTENT;  // a guess must be a candidate

Strings GUESSES;
Strings SECRETS;
Strings REPLIES;
Strings ANSWERS;

// By guess: its reply for each secret. The row is empty if the guess has an origin.
Rows REPLY_ROWS;
// By guess: another guess, and the symmetry that turns that one's replies into its own.
Rows ORIGINS;
// By symmetry: where each secret goes.
Rows SYMMETRIES;
// By guess, under the hard rule. Later guesses must keep the traits that it shares with the secret.
Rows TRAITS;
// By secret: the guess that names it.
Row OWN_GUESSES;
// By secret: its ending. Secrets that share an ending need not be told apart.
Row ENDINGS;
// By ending: the answers that are right.
Rows RIGHT_ANSWERS;

void load_data(Number size) {
  if (size == 0) {
    CONFIRM = true;
    HEADER = "2";
    SECRET_COUNT = 2;
    CONSISTENT = false;
    GUESSES = {"AB", "BA"};
    SECRETS = {"AB", "BA"};
    REPLIES = {"0", "2"};
    ANSWERS = {};
    REPLY_ROWS = read_rows("1 0 ;;");
    ORIGINS = read_rows(";0 0 ;");
    SYMMETRIES = read_rows("1 0 ;");
    TRAITS = read_rows("");
    OWN_GUESSES = read_row("0 1 ;");
    ENDINGS = read_row("0 1 ;");
    RIGHT_ANSWERS = read_rows("");
  }
}
