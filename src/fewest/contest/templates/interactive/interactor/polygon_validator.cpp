// The validator of test cases.
#include "testlib.h"
// testlib must come first.
#include <string>

#include "case.hpp"

int main(int argc, char** argv) {
  registerValidation(argc, argv);
  Case test;
  do {
    const std::string mode = inf.readToken("secret|adversary|subtask", "mode");
    inf.readSpace();
    const Number number = inf.readLong();
    Number size = SIZES[0][0];
    if (SIZES_VARY && mode != "subtask") {
      inf.readSpace();
      size = inf.readLong(SIZES[0][0], SIZES[0][1], "size");
    }
    ensuref(add_line(test, mode, number, size), "a line is out of range, or out of place");
    inf.readEoln();
  } while (!inf.eof() || test.games.empty());
  inf.readEof();
}
