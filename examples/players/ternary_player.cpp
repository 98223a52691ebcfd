// Plays Hotter Colder by guessing both ends of the interval: 16 calls for n=500.
//   c++ ternary_player.cpp && fewest judge hotter-colder --oracle every --max-guesses 16 -- ./a.out
#include <iostream>

int ask(long long guess) {
  std::cout << "? " << guess << std::endl;  // endl flushes
  int reply = 0;
  std::cin >> reply;
  return reply;
}

int main() {
  long long low = 1, high = 0;
  std::cin >> high;
  while (low < high) {
    ask(low);
    const int reply = ask(high);
    const long long sum = low + high;
    if (reply >= 0) low = sum / 2 + reply;
    if (reply <= 0) high = (sum + reply) / 2;
  }
  std::cout << "! " << low << std::endl;
}
