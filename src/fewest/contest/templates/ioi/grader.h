/* 1 if G is nearer to the secret than the previous guess, -1 if it is farther, and otherwise 0. */
int Guess(int G);
