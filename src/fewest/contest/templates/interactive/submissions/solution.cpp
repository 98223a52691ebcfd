// Replays a strategy whose worst case is the least possible.
#include "replay.hpp"

int main() {
  for (int games = count_games(); games > 0; --games) replay(read_line());
}
