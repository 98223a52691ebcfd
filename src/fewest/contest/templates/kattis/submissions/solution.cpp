// Replays a strategy whose worst case is the least possible.
#include <iostream>
#include <map>
#include <sstream>
#include <string>

#include "solution_data.hpp"

struct Step {
  std::string line;                       // empty once the game is won
  std::map<std::string, int> next_steps;  // by reply
};

Step parse_step(int number) {
  std::istringstream fields(STEPS[number]);
  Step step;
  std::getline(fields, step.line, '\t');
  std::string reply, next_step;
  while (std::getline(fields, reply, '\t') && std::getline(fields, next_step, '\t')) {
    step.next_steps[reply] = std::stoi(next_step);
  }
  return step;
}

bool read_line(std::string& line) {
  if (!std::getline(std::cin, line)) return false;
  if (!line.empty() && line.back() == '\r') line.pop_back();
  return true;
}

int main() {
  std::string header, reply;
  if (!read_line(header)) return 0;
  Step step = parse_step(0);
  while (!step.next_steps.empty()) {
    std::cout << step.line << std::endl;
    if (!read_line(reply)) return 0;
    if (step.next_steps.count(reply) == 0) return 1;
    step = parse_step(step.next_steps[reply]);
  }
  if (!step.line.empty()) std::cout << step.line << std::endl;
}
