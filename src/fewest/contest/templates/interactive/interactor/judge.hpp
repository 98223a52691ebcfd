// Plays the oracle for a submission, whatever the contest system.
//
// The adversary gives the reply after which the most guesses are needed. Where it cannot tell, it
// keeps the most candidates.
//
// The referee knows the game. Beside its data and the types Position and Part, it defines:
//
//   load_game(size)                    sets the size that the rest are for
//   get_start()                        the position before the first guess
//   count_candidates(position)
//   has_ended(position)
//   is_right_answer(position, answer)  for a position that has ended
//   describe(position)                 a line for the feedback file
//   find_guess(label)                  the guess's number, or -1
//   is_legal(position, guess)
//   split(position, guess)             a part for each possible reply to a legal guess
//   follow(parts, secret)              the part that holds a fixed secret
//   begin_search()                     renews the effort that can_end may spend
//   can_end(position, guesses)         whether some strategy always ends within so many guesses;
//                                      throws OutOfReach if that is too hard to tell
#pragma once

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <random>
#include <string>
#include <vector>

#include "case.hpp"
#include "common.hpp"
#include "table_referee.hpp"

const size_t MAX_LINE_BYTES = 1 << 16;
const size_t MAX_QUOTED_BYTES = 200;

struct Verdict {
  bool is_accepted;
  std::string reason;   // one line, which gives no secret away
  std::string details;  // for the jury
};

struct Rejection {
  std::string reason, details;
};

std::FILE *from_program, *to_program;
std::string transcript;  // of this game
bool adversary_was_exact = true;

[[noreturn]] void reject(const std::string& reason, const Position& position) {
  throw Rejection{reason, describe(position) + "\n"};
}

// Makes a program's words safe for the feedback file.
std::string sanitize(const std::string& text) {
  std::string safe = text.substr(0, MAX_QUOTED_BYTES);
  for (char& c : safe) {
    if (c < ' ' || c > '~') c = '?';
  }
  return safe;
}

void write_line(const std::string& line) {
  std::fprintf(to_program, "%s\n", line.c_str());
  std::fflush(to_program);
}

// The next line that is not blank, with single spaces. It is empty at the end of the output.
std::string read_line() {
  std::string line;
  bool after_space = false;
  for (int c = std::getc(from_program); c != EOF; c = std::getc(from_program)) {
    if (c == '\n' && !line.empty()) break;
    if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      after_space = !line.empty();
      continue;
    }
    if (after_space) line += ' ';
    after_space = false;
    line += char(c);
    if (line.size() > MAX_LINE_BYTES) throw Rejection{"protocol error: a line is too long", ""};
  }
  return line;
}

// Parts in which the game goes on come first, and among them the largest.
bool looks_harder(const Part& a, const Part& b) {
  if (has_ended(a.position) != has_ended(b.position)) return has_ended(b.position);
  return count_candidates(a.position) > count_candidates(b.position);
}

Part choose_hardest(std::vector<Part> parts, int guesses_left, std::mt19937& chance) {
  // std::shuffle differs between libraries, and a verdict must not.
  for (size_t i = 1; i < parts.size(); ++i) std::swap(parts[i], parts[chance() % (i + 1)]);
  std::stable_sort(parts.begin(), parts.end(), looks_harder);
  if (parts.size() == 1) return parts[0];
  begin_search();
  for (int guesses = guesses_left; guesses >= 0; --guesses) {
    for (const Part& part : parts) {
      try {
        if (!can_end(part.position, guesses)) return part;
      } catch (const OutOfReach&) {
        adversary_was_exact = false;
        return guesses == guesses_left ? part : parts[0];
      }
    }
  }
  return parts[0];
}

void reject_unless_right(const Position& position, const std::string& answer) {
  if (CONFIRM) reject("lucky answer: the secret must be guessed with '?'", position);
  if (!has_ended(position)) reject("lucky answer: the replies leave others possible", position);
  if (!is_right_answer(position, answer)) reject("wrong answer: " + sanitize(answer), position);
}

// Returns the number of guesses made.
int play(const Game& game) {
  std::mt19937 chance(static_cast<unsigned>(game.number));
  Number secret = game.number - 1;
  transcript.clear();
  Position position = get_start();
  int made = 0;
  write_line(HEADER);
  while (!(CONFIRM && has_ended(position))) {
    const std::string line = read_line();
    if (line.empty()) reject("protocol error: the output ended before the game did", position);
    transcript += "> " + sanitize(line) + "\n";
    const std::string label = line.substr(line.size() > 1 && line[1] == ' ' ? 2 : 1);
    if (line[0] == '!') {
      reject_unless_right(position, label);
      break;
    }
    if (line[0] != '?') reject("protocol error: a line must start with '?' or '!'", position);
    const auto guess = find_guess(label);
    if (guess < 0 || !is_legal(position, guess)) {
      reject("illegal guess: " + sanitize(label), position);
    }
    ++made;
    if (made > game.limit) {
      reject("too many guesses: the limit is " + std::to_string(game.limit), position);
    }
    const std::vector<Part> parts = split(position, guess);
    const Part part =
        game.is_fixed ? follow(parts, secret) : choose_hardest(parts, game.limit - made, chance);
    position = part.position;
    transcript += "< " + sanitize(REPLIES[part.reply]) + "\n";
    write_line(REPLIES[part.reply]);
  }
  return made;
}

Verdict judge(const Case& test, std::FILE* from, std::FILE* to) {
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // a program that has left is wrong; the judge is not
#endif
  from_program = from;
  to_program = to;
  const std::vector<Game>& games = test.games;
  Verdict verdict;
  size_t begun = 0;
  try {
    if (MAX_GAMES > 1) write_line(std::to_string(games.size()));
    int most = 0;
    for (const Game& game : games) {
      if (begun == 0 || game.size != games[begun - 1].size) load_game(game.size);
      ++begun;
      most = std::max(most, play(game));
    }
    std::fclose(to);  // so that a program which reads to the end can finish
    if (!read_line().empty()) throw Rejection{"protocol error: output after the last game", ""};
    verdict = {true, "accepted: the longest game took " + std::to_string(most) + " guesses", ""};
  } catch (const Rejection& rejection) {
    verdict = {false, rejection.reason, rejection.details};
  }
  verdict.details += "Game " + std::to_string(begun) + " of " + std::to_string(games.size()) +
                     ":\n< " + sanitize(HEADER) + "\n" + transcript;
  if (!adversary_was_exact) verdict.details += "Some replies only kept the most candidates.\n";
  return verdict;
}
