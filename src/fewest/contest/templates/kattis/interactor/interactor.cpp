// Plays the oracle for a submission. Usage: interactor INPUT ANSWER FEEDBACK_FOLDER
//
// INPUT holds `secret NUMBER` for a fixed secret, or `adversary SEED`. The adversary gives the
// reply after which the most guesses are needed. Where it cannot tell, it keeps the most
// candidates.
//
// referee.hpp knows the game. Beside its data and the types Position and Part, it defines:
//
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
#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "common.hpp"
#include "referee.hpp"

const int ACCEPTED = 42, WRONG_ANSWER = 43;
const size_t MAX_LINE_BYTES = 1 << 16;
const size_t MAX_QUOTED_BYTES = 200;

std::string feedback_folder, transcript;
bool adversary_was_exact = true;

[[noreturn]] void finish(int status, const std::string& message) {
  std::ofstream file(feedback_folder + "/judgemessage.txt");
  file << message << "\n" << transcript;
  if (!adversary_was_exact) file << "Some replies only kept the most candidates.\n";
  file.close();
  std::exit(status);
}

[[noreturn]] void reject(const std::string& reason, const Position& position) {
  finish(WRONG_ANSWER, reason + "\n" + describe(position));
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
  std::puts(line.c_str());
  std::fflush(stdout);
}

// The next line that is not blank, with single spaces. It is empty at the end of the output.
std::string read_line() {
  std::string line;
  bool after_space = false;
  for (int c = std::getchar(); c != EOF; c = std::getchar()) {
    if (c == '\n' && !line.empty()) break;
    if (c == ' ' || c == '\t' || c == '\r' || c == '\n') {
      after_space = !line.empty();
      continue;
    }
    if (after_space) line += ' ';
    after_space = false;
    line += char(c);
    if (line.size() > MAX_LINE_BYTES) finish(WRONG_ANSWER, "protocol error: a line is too long");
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

// Returns the number of guesses made. `number` is the fixed secret, from 1, or the adversary's
// seed.
int play(bool is_fixed, Number number) {
  std::mt19937 chance(static_cast<unsigned>(number));
  Number secret = number - 1;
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
    const int guess = find_guess(label);
    if (guess < 0 || !is_legal(position, guess)) {
      reject("illegal guess: " + sanitize(label), position);
    }
    ++made;
    if (made > MAX_GUESSES) {
      reject("too many guesses: the limit is " + std::to_string(MAX_GUESSES), position);
    }
    const std::vector<Part> parts = split(position, guess);
    const Part part =
        is_fixed ? follow(parts, secret) : choose_hardest(parts, MAX_GUESSES - made, chance);
    position = part.position;
    transcript += "< " + sanitize(REPLIES[part.reply]) + "\n";
    write_line(REPLIES[part.reply]);
  }
  return made;
}

int main(int argc, char** argv) {
  std::string mode;
  Number number = 0;
  if (argc >= 4) std::ifstream(argv[1]) >> mode >> number;
  const bool is_fixed = mode == "secret" && 1 <= number && number <= SECRET_COUNT;
  const bool is_adversary = mode == "adversary" && 1 <= number;
  if (!is_fixed && !is_adversary) {
    std::fputs("usage: interactor INPUT ANSWER FEEDBACK_FOLDER, with a valid INPUT\n", stderr);
    return 1;
  }
  feedback_folder = argv[3];
#ifdef SIGPIPE
  std::signal(SIGPIPE, SIG_IGN);  // a program that has left is wrong; the judge is not
#endif
  const int made = play(is_fixed, number);
  std::fclose(stdout);  // so that a program which reads to the end can finish
  if (!read_line().empty()) finish(WRONG_ANSWER, "protocol error: output after the game has ended");
  finish(ACCEPTED,
         "accepted: " + std::to_string(made) + " of " + std::to_string(MAX_GUESSES) + " guesses");
}
