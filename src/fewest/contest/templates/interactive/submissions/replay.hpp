#pragma once

#include <cstdlib>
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

std::string read_line() {
  std::string line;
  if (!std::getline(std::cin, line)) std::exit(0);
  if (!line.empty() && line.back() == '\r') line.pop_back();
  return line;
}

int count_games() { return MAX_GAMES > 1 ? std::stoi(read_line()) : 1; }

// Plays the game that starts with this line, if STEPS has it.
bool replay(const std::string& header) {
  static const Step start = parse_step(0);
  if (start.next_steps.count(header) == 0) return false;
  Step step = parse_step(start.next_steps.at(header));
  while (!step.next_steps.empty()) {
    std::cout << step.line << std::endl;
    step = parse_step(step.next_steps.at(read_line()));
  }
  if (!step.line.empty()) std::cout << step.line << std::endl;
  return true;
}
