// In a package, this file is a copy of the referee for its kind of game.
#include "table_referee.hpp"
