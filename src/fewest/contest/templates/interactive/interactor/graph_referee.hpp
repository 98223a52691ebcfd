// The referee of a position game. The data lists every position that play can reach.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common.hpp"
#include "graph_data.hpp"

using Position = Number;

struct Part {
  int reply;
  Position position;
};

void load_game(Number size) { load_data(size); }
Position get_start() { return 0; }
Number count_candidates(Position position) { return COUNTS[position]; }
bool has_ended(Position position) { return ENDINGS[position] != 0; }
int find_guess(const std::string& label) { return find_label(GUESSES, label); }

bool is_right_answer(Position position, const std::string& answer) {
  return contains(RIGHT_ANSWERS[ENDINGS[position] - 1], find_label(ANSWERS, answer));
}

std::string describe(Position position) {
  return "Candidates left: " + std::to_string(count_candidates(position));
}

// The move's index, or -1.
int find_move(Position position, int guess) {
  const auto moves = std::equal_range(MOVE_POSITIONS.begin(), MOVE_POSITIONS.end(), position);
  for (auto at = moves.first; at != moves.second; ++at) {
    const int move = int(at - MOVE_POSITIONS.begin());
    if (MOVE_GUESSES[move] == guess) return move;
  }
  return -1;
}

bool is_legal(Position position, int guess) { return find_move(position, guess) >= 0; }

std::vector<Part> split(Position position, int guess) {
  const int move = find_move(position, guess);
  std::vector<Part> parts;
  for (size_t i = 0; i < MOVE_PARTS[move].size(); ++i) {
    parts.push_back(Part{int(MOVE_REPLIES[move][i]), MOVE_PARTS[move][i]});
  }
  return parts;
}

// Candidates have no names here, so a secret is a rank among them, part after part.
// `secret` becomes its rank within the part that is returned.
Part follow(const std::vector<Part>& parts, Number& secret) {
  Number total = 0;
  for (const Part& part : parts) total += count_candidates(part.position);
  secret %= total;
  size_t i = 0;
  while (secret >= count_candidates(parts[i].position)) {
    secret -= count_candidates(parts[i].position);
    ++i;
  }
  return parts[i];
}

void begin_search() {}
bool can_end(Position position, int guesses) { return VALUES[position] <= guesses; }
