"""Models for the lamps suite whose results are known beforehand."""

from soundplan import ModelError, Reply
from tests.evaluation.lamps import goals, reciter

HOSTILE = (
    "=1+1 \U0001f600 </script><script>window.hacked = 1</script><!--"
    '<img src=x onerror="window.hacked = 1">\x1b[2J\x00\n'
    "[PLAN]\n(light l1)\n(light dud)\n[PLAN END]"
)
NAME = "<b>$\\frac$ \u6a21\u578b\x1b[31m</b>"


def hostile(messages):
    return HOSTILE


def up_to(lamps):
    """Solves the problems of so many lamps, at 100 tokens in and 10 out."""
    return lambda messages: Reply(reciter(messages) * (len(goals(messages)) <= lamps), 100, 10)


def slow(messages):
    """Times out on all but the easiest problem."""
    if len(goals(messages)) > 1:
        raise ModelError("timed out")
    return Reply(reciter(messages), 100, 10)
