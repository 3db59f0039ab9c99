"""A site's profile: what its pages have in common, learnt from the model's own answers and used to mend the odd one."""
