// The game's data.
#pragma once

#include "common.hpp"

const int MAX_GUESSES = 2;
const bool CONFIRM = false;  // the secret must be guessed, not only known
const std::string HEADER = "3";
const Number SECRET_COUNT = 3;
const int N = 3;  // secrets and guesses run from 1 to N
