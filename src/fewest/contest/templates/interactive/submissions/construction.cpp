// Plays Hotter Colder in the least number of guesses: by replay for small n, and else by formula.
//
// Three guesses cut the numbers into three stretches, each with room on either side. From there,
// each guess mirrors the last one in the centre of a block of 2^(j+1) - 1 numbers, which halves it.
#include <algorithm>
#include <iostream>
#include <string>

#include "replay.hpp"

using Number = long long;

// How far so many halvings can carry the guesses.
Number swing(int calls) { return 2 * ((Number(2) << calls) / 3); }

Number choose(Number n, Number low, Number high, Number last, int made) {
  int allowed = 2;
  while (n >= Number(3) << (allowed - 2)) ++allowed;
  const Number first = swing(allowed - 4) - 2 + n % 4, second = n - swing(allowed - 2);
  if (made < 2) return made == 0 ? first : second;
  if (made == 2) return 2 * high < first + second ? 1 + swing(allowed - 3) : n - swing(allowed - 3);
  int j = 0;
  while ((Number(2) << j) <= high - low + 1 || swing(j) < last + 1 - 2 * low) ++j;
  return 2 * (low + (Number(1) << j) - 1) - last;
}

void play(Number n) {
  Number low = 1, high = n, last = 0;
  for (int made = 0; low < high; ++made) {
    const Number guess = choose(n, low, high, last, made);
    std::cout << "? " << guess << std::endl;
    const int reply = std::stoi(read_line());
    if (last != 0 && guess != last) {
      const int side = guess > last ? reply : -reply;  // of the midpoint, that the secret is on
      if (side >= 0) low = std::max(low, (guess + last + side + 1) / 2);
      if (side <= 0) high = std::min(high, (guess + last + side) / 2);
    }
    last = guess;
  }
  std::cout << "! " << low << std::endl;
}

int main() {
  for (int games = count_games(); games > 0; --games) {
    const std::string header = read_line();
    if (!replay(header)) play(std::stoll(header));
  }
}
