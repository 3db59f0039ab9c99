"""What some values of a passage's features mean, for the rules that read them."""

NO_HEADING = 7  # the `heading` level of a passage that is in none
REGULAR_WEIGHT = 500  # a greater `font_weight` looks bold
MOSTLY_LINK, ALL_LINK = 0.5, 0.8  # of `link_share`: the second leaves room for a bullet or an arrow

# Of a passage's score as main text.
RULED_OUT = 0.02
POSSIBLE = 0.1
LIKELY = 0.5
SURE = 0.9
