// Every subtask, in floor(log2(3N)) calls.
//
// A guess compares the secret with the point midway between it and the last guess. Away from the
// walls 1 and N, mirroring the last guess in the centre of the candidates halves them. Next to a
// wall the mirror image is out of range, so two calls cut off about three quarters of the
// candidates instead, in two pieces that are clear of the wall.
#include <algorithm>
#include <array>

#include "grader.h"
#include "hottercolder.h"

namespace {

// The candidates that K calls settle against a wall. The entry for 0 only extends the recurrence.
constexpr auto kWallSizes = [] {
  std::array<int, 30> sizes{3, 3};
  for (int calls = 2; calls < 30; ++calls) sizes[calls] = sizes[calls - 2] + (1 << calls);
  return sizes;
}();

struct Position {
  int n, low, high, last;
};

int ChooseMiddleGuess(const Position& at) {
  // One or two candidates over 2^j - 1 cost a call anyway. Leaving them out of the reckoning, on
  // the far side, shortens the swing enough to keep it in range.
  const int size = at.high - at.low + 1, even = size & ~1;
  const int over = size > 3 && (even & (even - 1)) == 0 ? size - even + 1 : 0;
  const int low = at.low + (at.last >= at.high ? over : 0);
  const int high = at.high - (at.last <= at.low ? over : 0);
  const int guess = std::clamp(low + high - at.last, 1, at.n);
  return guess == at.last ? at.low : guess;  // from the very centre there is nothing to mirror
}

int ChooseGuess(const Position& at) {
  const bool at_top = at.high == at.n;
  if ((at.low == 1) == at_top) return ChooseMiddleGuess(at);
  const auto from_wall = [&](int place) { return at_top ? at.n + 1 - place : place; };
  const int far = from_wall(at_top ? at.low : at.high), here = from_wall(at.last);
  const bool outside = here >= far;
  int needed = 0;
  while (kWallSizes[needed] < (outside ? here : here + 2)) ++needed;
  if (!outside && kWallSizes[needed] != here + 2) return ChooseMiddleGuess(at);
  const int guess = outside ? kWallSizes[std::max(needed - 2, 0)] - 2 : here + 2;
  return std::clamp(from_wall(guess), 1, at.n);
}

void Ask(Position& at, int guess) {
  const int reply = Guess(guess);
  if (at.last != 0 && guess != at.last) {
    const int sum = guess + at.last;
    const int side = guess > at.last ? reply : -reply;  // of the midpoint that the secret is on
    if (side >= 0) at.low = std::max(at.low, (sum + 1 + side) / 2);
    if (side <= 0) at.high = std::min(at.high, (sum + side) / 2);
  }
  at.last = guess;
}

}  // namespace

int HC(int N) {
  if (N == 1) return 1;
  Position at{N, 1, N, 0};
  // Two guesses astride the centre leave a wall game on either side.
  Ask(at, std::max(N / 2 - 1, 1));
  Ask(at, std::min(at.last + 2, N));
  while (at.low < at.high) Ask(at, ChooseGuess(at));
  return at.low;
}
