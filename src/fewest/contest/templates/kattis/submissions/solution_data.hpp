#include <vector>

using Strings = std::vector<const char*>;

// A step is the line to write, then each reply and the step that it leads to, with tabs between.
const Strings STEPS = {"? AB\t0\t1\t2\t3", "? BA\t2\t2", "", ""};
