"""The bounds within which an entry's record may grow."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from vbspider.labelling.fields.entry_records import neighbours


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1, max_size=30))
def test_a_line_is_bounded_by_the_nearest_of_its_kind_that_lead_elsewhere(lines):
    slots, keys = np.array(lines).T
    before, after = neighbours(slots, keys, np.arange(len(lines)), len(lines))
    for at, (slot, key) in enumerate(lines):
        rivals = [other for other, line in enumerate(lines) if line[0] == slot and line[1] != key]
        assert before[at] == max((one for one in rivals if one < at), default=-1)
        assert after[at] == min((one for one in rivals if one > at), default=len(lines))
