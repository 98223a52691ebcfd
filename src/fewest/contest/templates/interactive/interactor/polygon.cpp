// The interactor. Usage: interactor INPUT OUTPUT
#include "testlib.h"
// testlib must come first.
#include <sstream>

#include "judge.hpp"

int main(int argc, char** argv) {
  registerInteraction(argc, argv);
  std::stringstream input;
  while (!inf.seekEof()) input << inf.readToken() << " ";
  Case test;
  if (!read_case(input, test)) quitf(_fail, "the test is not valid");
  const Verdict verdict = judge(test, stdin, stdout);
  if (!verdict.is_accepted) quitf(_wa, "%s\n%s", verdict.reason.c_str(), verdict.details.c_str());
  tout << "accepted" << std::endl;
  quitf(_ok, "%s", verdict.reason.c_str());
}
