// The problem's sizes and limits. Subtask 0 is the whole problem.
#pragma once

#include "common.hpp"

const int MAX_GAMES = 1;  // in a test case. If it is over 1, the program is told their number.
// By subtask: the least size and the greatest.
const Rows SIZES = read_rows("0 0 ;");
// By subtask: a size and the limit on guesses from that size on, then the next such pair.
const Rows LIMITS = read_rows("0 2 ;");
// By size, from the least. It is empty if each size is the number of its secrets.
const Row SECRET_COUNTS = read_row("2 ;");
