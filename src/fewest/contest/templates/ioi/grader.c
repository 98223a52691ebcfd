/* Plays the games on standard input, one "N J" a line, under the limits of one subtask.
 *
 *     ./a.out SUBTASK [REPORT] < GAMES
 *
 * The report goes to standard output unless a file is named. This text is both C and C++: compile
 * it in the solution's language, so that the two agree on linkage. Only main and Guess are visible
 * to the linker, which leaves every other name to the solution.
 */
#include <stdio.h>
#include <stdlib.h>

#include "grader.h"
#include "hottercolder.h"

enum { POINTS = 25, SMALL_N = 500, LARGE_N = 500000000, MAX_GAMES = 1000000 };

struct HiddenGame {
  int n, secret;
};

static struct HiddenGame games[MAX_GAMES], game;
static int low, high; /* the secrets that fit every reply so far */
static int previous, calls, max_calls;
static int played, worst_calls;
static long long total_calls;
static const char* report_path;

static void refuse(const char* why) {
  fprintf(stderr, "grader: %s\n", why);
  exit(2);
}

static void report(double points, const char* verdict) {
  FILE* out = report_path ? fopen(report_path, "w") : stdout;
  if (!out) refuse("cannot write the report");
  fprintf(out, "points %.12g\ngames %d\nworst %d\ntotal %lld\nverdict %s\n", points, played,
          worst_calls, total_calls, verdict);
  if (fflush(out)) refuse("cannot write the report");
  exit(0);
}

/* One lost game loses the subtask, so the rest are not played. */
static void reject(const char* fault, int number) {
  char what[80], verdict[120];
  snprintf(what, sizeof what, fault, number);
  snprintf(verdict, sizeof verdict, "N=%d J=%d: %s", game.n, game.secret, what);
  report(0, verdict);
}

/* W = floor(log2(3N)). 3N fits an int. */
static int compute_bound(int n) {
  int w = 0;
  for (n *= 3; n > 1; n /= 2) ++w;
  return w;
}

int Guess(int G) {
  int sum, side, reply = 0;
  ++total_calls;
  ++calls;
  if (calls > worst_calls) worst_calls = calls;
  if (G < 1 || G > game.n) reject("the guess %d is outside 1..N", G);
  if (calls > max_calls) reject("stopped at call %d", calls);
  if (previous && G != previous) {
    sum = G + previous;
    side = (2 * game.secret > sum) - (2 * game.secret < sum); /* of the midpoint */
    if (side >= 0 && low < (sum + 1 + side) / 2) low = (sum + 1 + side) / 2;
    if (side <= 0 && high > (sum + side) / 2) high = (sum + side) / 2;
    reply = G > previous ? side : -side;
  }
  previous = G;
  return reply;
}

/* All are read before the first is played, so a solution that reads its input disturbs nothing. */
static int read_games(int max_n) {
  char line[80], extra;
  int count = 0;
  while (fgets(line, sizeof line, stdin)) {
    long long n, secret;
    int fields = sscanf(line, "%18lld %18lld %c", &n, &secret, &extra);
    if (fields == EOF) continue;
    if (fields != 2 || secret < 1 || secret > n || n > max_n) {
      fprintf(stderr, "grader: game %d is not \"N J\" with 1 <= J <= N <= %d\n", count + 1, max_n);
      exit(2);
    }
    if (count == MAX_GAMES) refuse("there are more than 1,000,000 games");
    games[count].n = (int)n;
    games[count++].secret = (int)secret;
  }
  if (!count) refuse("there are no games on standard input");
  return count;
}

int main(int argc, char** argv) {
  static const int limits[] = {500, 18, 16};
  char verdict[120] = "accepted";
  double alpha = 1;
  int subtask, count;
  if (argc < 2 || argc > 3 || argv[1][0] < '1' || argv[1][0] > '4' || argv[1][1]) {
    refuse("give a subtask from 1 to 4, and then a file for the report if you want one");
  }
  subtask = argv[1][0] - '0';
  if (argc == 3) report_path = argv[2];
  count = read_games(subtask == 4 ? LARGE_N : SMALL_N);
  while (played < count) {
    int w, answer;
    game = games[played++];
    w = compute_bound(game.n);
    max_calls = subtask == 4 ? 2 * w - 1 : limits[subtask - 1];
    low = 1;
    high = game.n;
    previous = calls = 0;
    answer = HC(game.n);
    if (answer != game.secret) reject("the answer %d is wrong", answer);
    if (low < high) reject("the answer was luck, as %d numbers fit the replies", high - low + 1);
    if (subtask == 4 && 2 - (double)calls / w < alpha) {
      alpha = 2 - (double)calls / w;
      snprintf(verdict, sizeof verdict, "N=%d J=%d: %d calls, and W is %d", game.n, game.secret,
               calls, w);
    }
  }
  report(POINTS * alpha, verdict);
  return 0;
}
