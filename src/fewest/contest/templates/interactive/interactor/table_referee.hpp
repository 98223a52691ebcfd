// The referee of a game that is a table of replies, by guess and secret.
#pragma once

#include <algorithm>
#include <climits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common.hpp"
#include "table_data.hpp"

// The replies that the search may look up for one move. Work is counted, not timed, so that
// every machine plays the same game.
const Number MAX_EFFORT = 30000000;

struct Position {
  std::vector<int> candidates;
  Row required;  // the traits that a guess must have
  bool won = false;
};

struct Part {
  int reply;
  Position position;
};

// The rows that REPLY_ROWS leaves out. Each is made when it is first needed.
Rows derived_rows;

// The guess's row, which is empty if it has yet to be derived.
const Row& get_row(int guess) {
  return REPLY_ROWS[guess].empty() ? derived_rows[guess] : REPLY_ROWS[guess];
}

// The guess's reply for each secret.
const Row& find_replies(int guess) {
  std::vector<int> missing;
  for (int at = guess; get_row(at).empty(); at = int(ORIGINS[at][0])) missing.push_back(at);
  std::reverse(missing.begin(), missing.end());
  for (int at : missing) {
    const Row& origin = get_row(int(ORIGINS[at][0]));
    const Row& symmetry = SYMMETRIES[ORIGINS[at][1]];
    Row& row = derived_rows[at];
    row.resize(SECRET_COUNT);
    for (int secret = 0; secret < SECRET_COUNT; ++secret) row[symmetry[secret]] = origin[secret];
  }
  return get_row(guess);
}

Position get_start() {
  Position start;
  for (int secret = 0; secret < SECRET_COUNT; ++secret) start.candidates.push_back(secret);
  return start;
}

Number count_candidates(const Position& position) { return Number(position.candidates.size()); }
int find_guess(const std::string& label) { return find_label(GUESSES, label); }

bool has_ended(const Position& position) {
  if (CONFIRM) return position.won;
  for (int secret : position.candidates) {
    if (ENDINGS[secret] != ENDINGS[position.candidates[0]]) return false;
  }
  return true;
}

bool is_right_answer(const Position& position, const std::string& answer) {
  return contains(RIGHT_ANSWERS[ENDINGS[position.candidates[0]]], find_label(ANSWERS, answer));
}

std::string describe(const Position& position) {
  return std::string("A secret that fits every reply: ") + SECRETS[position.candidates.back()];
}

bool is_legal(const Position& position, int guess) {
  if (CONSISTENT) {
    return std::any_of(position.candidates.begin(), position.candidates.end(),
                       [&](int secret) { return OWN_GUESSES[secret] == guess; });
  }
  const Row& required = position.required;
  if (required.empty()) return true;
  return std::includes(TRAITS[guess].begin(), TRAITS[guess].end(), required.begin(),
                       required.end());
}

Row list_shared_traits(Number guess, Number other) {
  Row shared;
  if (TRAITS.empty()) return shared;
  for (Number trait : TRAITS[guess]) {
    if (contains(TRAITS[other], trait)) shared.push_back(trait);
  }
  return shared;
}

std::vector<Part> split(const Position& position, int guess) {
  const Row& replies = find_replies(guess);
  std::map<int, Position> by_reply;
  for (int secret : position.candidates)
    by_reply[int(replies[secret])].candidates.push_back(secret);
  std::vector<Part> parts;
  for (auto& entry : by_reply) {
    Position& part = entry.second;
    const Number own_guess = OWN_GUESSES[part.candidates[0]];
    part.won = CONFIRM && own_guess == guess;
    part.required = list_shared_traits(guess, own_guess);
    parts.push_back(Part{entry.first, std::move(part)});
  }
  return parts;
}

Part follow(const std::vector<Part>& parts, Number secret) {
  return *std::find_if(parts.begin(), parts.end(), [&](const Part& part) {
    const std::vector<int>& candidates = part.position.candidates;
    return std::binary_search(candidates.begin(), candidates.end(), secret);
  });
}

// The rest is the adversary's search.

struct Bounds {
  int too_few = 0, enough = INT_MAX;
};
std::map<std::pair<std::vector<int>, Row>, Bounds> known_bounds;
Number effort_left;

void load_game(Number size) {
  load_data(size);
  derived_rows.assign(GUESSES.size(), Row());
  known_bounds.clear();
}

void begin_search() { effort_left = MAX_EFFORT; }

void spend(Number effort) {
  effort_left -= effort;
  if (effort_left < 0) throw OutOfReach();
}

struct Ranking {
  // Each useful guess, after the number of pairs of candidates that it leaves together.
  std::vector<std::pair<Number, int>> guesses;
  Number most_parts = 1;  // that any guess makes
};

// Guesses that split the candidates most evenly come first.
Ranking rank_guesses(const Position& position, int guesses_left) {
  const int guess_count = int(GUESSES.size());
  spend(guess_count * (count_candidates(position) + 4));
  // Before the last guess, no two candidates may share a reply.
  const bool must_separate = CONFIRM && guesses_left == 2;
  Ranking ranking;
  std::vector<int> sizes(REPLIES.size());
  for (int guess = 0; guess < guess_count; ++guess) {
    if (get_row(guess).empty()) spend(SECRET_COUNT);
    const Row& replies = find_replies(guess);
    Number pairs = 0, parts = 0;
    for (int secret : position.candidates) {
      int& size = sizes[replies[secret]];
      if (size == 0) ++parts;
      pairs += size;
      ++size;
    }
    for (int secret : position.candidates) sizes[replies[secret]] = 0;
    ranking.most_parts = std::max(ranking.most_parts, parts);
    if (parts > 1 && !(must_separate && pairs > 0) && is_legal(position, guess)) {
      ranking.guesses.emplace_back(pairs, guess);
    }
  }
  std::sort(ranking.guesses.begin(), ranking.guesses.end());
  return ranking;
}

// No guess splits a subset into more parts, which bounds what the later guesses can find.
Number bound_part_size(Number size, Number most_parts, int guesses_left) {
  if (!CONFIRM) return size;
  Number bound = 1;
  for (int later = 2; later < guesses_left && bound < size; ++later) bound = 1 + bound * most_parts;
  return bound;
}

bool can_end(const Position& position, int guesses) {
  if (has_ended(position)) return true;
  if (guesses == 0) return false;
  const Number size = count_candidates(position);
  // The game can be solved, so some guess always rules out a candidate.
  if (size <= guesses && (CONFIRM || !CONSISTENT)) return true;
  if (CONFIRM && guesses == 1) return false;
  Bounds& bounds = known_bounds[std::make_pair(position.candidates, position.required)];
  if (guesses <= bounds.too_few) return false;
  if (guesses >= bounds.enough) return true;

  const Ranking ranking = rank_guesses(position, guesses);
  const Number max_part_size = bound_part_size(size, ranking.most_parts, guesses);
  for (const auto& entry : ranking.guesses) {
    spend(200 + 10 * size);
    std::vector<Part> parts = split(position, entry.second);
    std::stable_sort(parts.begin(), parts.end(), [](const Part& a, const Part& b) {
      return count_candidates(a.position) > count_candidates(b.position);
    });
    if (count_candidates(parts[0].position) > max_part_size) continue;
    const auto ends_in_time = [&](const Part& part) { return can_end(part.position, guesses - 1); };
    if (std::all_of(parts.begin(), parts.end(), ends_in_time)) {
      bounds.enough = guesses;
      return true;
    }
  }
  bounds.too_few = guesses;
  return false;
}
