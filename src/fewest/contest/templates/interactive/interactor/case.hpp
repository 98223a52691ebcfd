// A test case has a line for each game: `secret NUMBER` for a fixed secret, or `adversary SEED`.
// Where sizes vary, the size follows. A first line `subtask NUMBER` sets that subtask's limits.
#pragma once

#include <istream>
#include <string>
#include <vector>

#include "common.hpp"
#include "problem_data.hpp"

const Number MAX_SEED = 1000000;
const bool SIZES_VARY = SIZES[0][0] < SIZES[0][1];

struct Game {
  bool is_fixed;
  Number number;  // the secret, from 1, or the seed
  Number size;
  int limit;
};

struct Case {
  size_t subtask = 0;
  std::vector<Game> games;
};

// Returns whether the line is valid there.
bool add_line(Case& test, const std::string& mode, Number number, Number size) {
  if (number < 1) return false;
  if (mode == "subtask") {
    if (test.subtask || !test.games.empty() || number >= Number(SIZES.size())) return false;
    test.subtask = size_t(number);
    return true;
  }
  if (size < SIZES[test.subtask][0] || size > SIZES[test.subtask][1]) return false;
  Game game{mode == "secret", number, size, 0};
  const Row& limits = LIMITS[test.subtask];
  for (size_t i = 0; i < limits.size() && limits[i] <= size; i += 2)
    game.limit = int(limits[i + 1]);
  test.games.push_back(game);
  const Number secrets = SECRET_COUNTS.empty() ? size : SECRET_COUNTS[size - SIZES[0][0]];
  return int(test.games.size()) <= MAX_GAMES &&
         (game.is_fixed ? number <= secrets : mode == "adversary" && number <= MAX_SEED);
}

bool read_case(std::istream& file, Case& test) {
  for (std::string mode; file >> mode;) {
    Number number = 0, size = SIZES[0][0];
    file >> number;
    if (SIZES_VARY && mode != "subtask") file >> size;
    if (!file || !add_line(test, mode, number, size)) return false;
  }
  return !test.games.empty();
}
