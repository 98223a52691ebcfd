// The interactor. Usage: interactor INPUT ANSWER FEEDBACK_FOLDER
#include <cstdio>
#include <fstream>
#include <string>

#include "judge.hpp"

const int ACCEPTED = 42, WRONG_ANSWER = 43;

int main(int argc, char** argv) {
  Case test;
  std::ifstream input(argc >= 4 ? argv[1] : "");
  if (!read_case(input, test)) {
    std::fputs("usage: interactor INPUT ANSWER FEEDBACK_FOLDER, with a valid INPUT\n", stderr);
    return 1;
  }
  const Verdict verdict = judge(test, stdin, stdout);
  std::ofstream(std::string(argv[3]) + "/judgemessage.txt") << verdict.reason << "\n"
                                                            << verdict.details;
  return verdict.is_accepted ? ACCEPTED : WRONG_ANSWER;
}
