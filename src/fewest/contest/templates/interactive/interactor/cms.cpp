// The manager. Usage: manager FIFO_FROM_PROGRAM FIFO_TO_PROGRAM < INPUT
#include <cstdio>
#include <iostream>

#include "judge.hpp"

int main(int argc, char** argv) {
  Case test;
  if (argc < 3 || !read_case(std::cin, test)) {
    std::fputs("usage: manager FIFO_FROM FIFO_TO < INPUT, with a valid INPUT\n", stderr);
    return 1;
  }
  // The sandbox opens the program's input first, and each open waits for the other end.
  std::FILE* to = std::fopen(argv[2], "w");
  std::FILE* from = std::fopen(argv[1], "r");
  if (!to || !from) {
    std::perror("cannot open a FIFO");
    return 1;
  }
  const Verdict verdict = judge(test, from, to);
  std::puts(verdict.is_accepted ? "1.0" : "0.0");
  // Contestants see this line. With their own words in it, they could read the tests out.
  const std::string kind = verdict.reason.substr(0, verdict.reason.find(':'));
  std::fprintf(stderr, "%s\n", verdict.is_accepted ? "translate:success" : kind.c_str());
}
