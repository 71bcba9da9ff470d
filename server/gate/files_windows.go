package gate

import "math"

func openFileLimit() int { return math.MaxInt32 }
