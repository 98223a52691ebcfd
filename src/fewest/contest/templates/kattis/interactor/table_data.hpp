// The game's data. Guesses, secrets, replies and answers are numbered from 0.
#pragma once

#include "common.hpp"

const int MAX_GUESSES = 2;
const bool CONFIRM = true;  // the secret must be guessed, not only known
const std::string HEADER = "2";
const Number SECRET_COUNT = 2;
const bool CONSISTENT = false;  // a guess must be a candidate

const Strings GUESSES = {"AB", "BA"};
const Strings SECRETS = {"AB", "BA"};
const Strings REPLIES = {"0", "2"};
const Strings ANSWERS = {};

// By guess: its reply for each secret. The row is empty if the guess has an origin.
const Rows REPLY_ROWS = read_rows("1 0 ;;");
// By guess: another guess, and the symmetry that turns that one's replies into its own.
const Rows ORIGINS = read_rows(";0 0 ;");
// By symmetry: where each secret goes.
const Rows SYMMETRIES = read_rows("1 0 ;");
// By guess, under the hard rule. Later guesses must keep the traits that it shares with the secret.
const Rows TRAITS = read_rows("");
// By secret: the guess that names it.
const Row OWN_GUESSES = read_row("0 1 ;");
// By secret: its ending. Secrets that share an ending need not be told apart.
const Row ENDINGS = read_row("0 1 ;");
// By ending: the answers that are right.
const Rows RIGHT_ANSWERS = read_rows("");
