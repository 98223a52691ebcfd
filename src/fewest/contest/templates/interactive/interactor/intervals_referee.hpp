// The referee of Hotter Colder, whose candidates are always an interval.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "common.hpp"

const int MAX_EXACT_N = 2000;  // a level of the search takes 2 N^2 bytes
const Strings REPLIES = {"-1", "0", "1"};
const int COLDER = 0, SAME = 1, HOTTER = 2;
const bool CONFIRM = false;
Number N;  // secrets and guesses run from 1 to N
std::string HEADER;

struct Position {
  Number low, high;  // the candidates
  Number last;       // the last guess, or 0
};

struct Part {
  int reply;
  Position position;
};

Position get_start() { return Position{1, N, 0}; }
Number count_candidates(const Position& position) { return position.high - position.low + 1; }
bool has_ended(const Position& position) { return position.low == position.high; }
bool is_legal(const Position&, Number guess) { return 1 <= guess && guess <= N; }

Number find_guess(const std::string& label) {
  const bool is_digits = label.size() < 18 && label.find_first_not_of("0123456789") == label.npos;
  return is_digits && !label.empty() && label[0] != '0' ? std::stoll(label) : -1;
}

bool is_right_answer(const Position& position, const std::string& answer) {
  return answer == std::to_string(position.low);
}

std::string describe(const Position& position) {
  return "The secrets that fit every reply: " + std::to_string(position.low) + " to " +
         std::to_string(position.high);
}

std::vector<Part> split(const Position& position, Number guess) {
  const Number low = position.low, high = position.high, last = position.last;
  if (last == 0 || last == guess) return {Part{SAME, Position{low, high, guess}}};
  // The nearest numbers on either side of the midpoint of the two guesses.
  const Number below = (guess + last - 1) / 2, above = (guess + last) / 2 + 1;
  const Number middle = below + 1;
  std::vector<Part> parts;
  if (low <= below) {
    const int reply = guess < last ? HOTTER : COLDER;
    parts.push_back(Part{reply, Position{low, std::min(high, below), guess}});
  }
  if (middle < above && low <= middle && middle <= high) {
    parts.push_back(Part{SAME, Position{middle, middle, guess}});
  }
  if (above <= high) {
    const int reply = guess < last ? COLDER : HOTTER;
    parts.push_back(Part{reply, Position{std::max(low, above), high, guess}});
  }
  return parts;
}

Part follow(const std::vector<Part>& parts, Number secret) {
  const Number number = secret + 1;
  return *std::find_if(parts.begin(), parts.end(), [&](const Part& part) {
    return part.position.low <= number && number <= part.position.high;
  });
}

// Level k holds, by last guess and low end, the highest end that k guesses settle.
using Level = std::vector<std::vector<short>>;
std::vector<Level> levels;

Level make_first_level() {
  std::vector<short> reach;
  for (int low = 0; low <= N + 1; ++low) reach.push_back(short(std::min<Number>(low, N)));
  return Level(N + 1, reach);
}

Level make_next_level(const Level& level) {
  Level next(N + 1, std::vector<short>(N + 2));
  std::vector<short> anywhere(N + 2);  // what a guess reaches if it only moves the last guess
  for (int guess = 1; guess <= N; ++guess) {
    const std::vector<short>& reach = level[guess];
    // If the side below the midpoint is settled, the side above decides the reach.
    for (int last = 1, low = 1; last <= N; ++last) {
      if (last == guess) continue;
      while (reach[low] < (guess + last - 1) / 2) ++low;
      next[last][low] = std::max(next[last][low], reach[(guess + last) / 2 + 1]);
    }
    for (int low = 1; low <= N + 1; ++low) anywhere[low] = std::max(anywhere[low], reach[low]);
  }
  for (std::vector<short>& reach : next) {
    for (int low = 1; low <= N + 1; ++low) {
      reach[low] = std::max({reach[low], reach[low - 1], anywhere[low]});
    }
  }
  return next;
}

void load_game(Number size) {
  N = size;
  HEADER = std::to_string(size);
  levels.clear();
}

void begin_search() {}

bool can_end(const Position& position, int guesses) {
  if (N > MAX_EXACT_N) throw OutOfReach();
  if (levels.empty()) levels.push_back(make_first_level());
  for (size_t k = 0; k <= size_t(guesses); ++k) {
    if (k == levels.size()) levels.push_back(make_next_level(levels.back()));
    if (levels[k][position.last][position.low] >= position.high) return true;
  }
  return false;
}
