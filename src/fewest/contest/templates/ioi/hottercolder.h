/* Plays one game, and returns the secret, which is in 1..N. */
int HC(int N);
