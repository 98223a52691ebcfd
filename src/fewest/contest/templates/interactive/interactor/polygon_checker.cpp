// The interactor has judged already. This reads what it wrote.
#include "testlib.h"

int main(int argc, char** argv) {
  registerTestlibCmd(argc, argv);
  if (ouf.readToken() != "accepted") quitf(_wa, "the interactor did not accept");
  quitf(_ok, "the interactor accepted");
}
