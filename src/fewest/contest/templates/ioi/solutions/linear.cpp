// Subtask 1, in N calls: count upwards until it gets colder.
#include "grader.h"
#include "hottercolder.h"

int HC(int N) {
  if (N > 1) Guess(1);
  for (int guess = 2; guess <= N; ++guess) {
    if (Guess(guess) < 0) return guess - 1;
  }
  return N;
}
