"""Every check, in the order in which they run."""

from thoughtline.checks import circular, reference, repeat, stale
from thoughtline.checks.contradiction import check as contradiction
from thoughtline.checks.contradiction import correction

# The last two may use all the judge calls that the others have left.
CHECKS = [reference.CHECK, repeat.CHECK, circular.CHECK, stale.CHECK, correction.CHECK, contradiction.CHECK]
