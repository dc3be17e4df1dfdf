"""The channels of the face."""

# Oculus's visemes, which add up to 1. `sil` is the mouth at rest.
VISEMES = ("sil", "PP", "FF", "TH", "DD", "kk", "CH", "SS", "nn", "RR", "aa", "E", "I", "O", "U")
EXPRESSIONS = ("blink", "browsUp", "browsDown", "smile", "frown")  # from 0 to 1
EYES = ("eyesLeft", "eyesDown")  # radians in the head, within `head.MAX_EYES` either way
FACE = (*VISEMES, *EXPRESSIONS, *EYES)
