// Subtasks 1 to 3, in 2 floor(log2 N) calls: guessing both ends tells whether the secret is below,
// at or above the centre.
#include "grader.h"
#include "hottercolder.h"

int HC(int N) {
  int low = 1, high = N;
  while (low < high) {
    const int sum = low + high;
    Guess(low);
    const int reply = Guess(high);
    if (reply == 0) return sum / 2;
    if (reply > 0) low = sum / 2 + 1;
    else high = (sum - 1) / 2;
  }
  return low;
}
