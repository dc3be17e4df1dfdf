"""Our scorer: named features of the last five seconds, and a discriminant on them."""
