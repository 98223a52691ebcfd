#pragma once

#include <vector>

using Strings = std::vector<const char*>;

const int MAX_GAMES = 1;  // if it is over 1, the first line is the number of games
// A step is the line to write, then each reply and the step that it leads to, with tabs between.
// Step 0 writes nothing, and its replies are the games' first lines.
const Strings STEPS = {"\t2\t1", "? AB\t0\t2\t2\t4", "? BA\t2\t3", "", ""};
