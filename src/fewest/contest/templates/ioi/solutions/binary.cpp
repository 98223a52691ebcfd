// Subtasks 1 and 2, in 2 ceil(log2 N) calls: two neighbouring guesses buy one comparison.
#include "grader.h"
#include "hottercolder.h"

int HC(int N) {
  int low = 1, high = N;
  while (low < high) {
    const int centre = (low + high) / 2;
    Guess(centre);
    if (Guess(centre + 1) > 0) low = centre + 1;
    else high = centre;
  }
  return low;
}
