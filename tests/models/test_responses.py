"""Which errors are the model's own doing, and which replies are not the model's failure."""

import pytest

from soundplan.models.protocol import ContextFull
from soundplan.models.replies import Reply
from soundplan.models.responses import check_prompt_was_read, read_response

LIMIT = (
    "Could not finish the message because max_tokens or model output limit was reached. "
    "Please try again with higher max_tokens."
)


def test_the_400_for_a_reply_that_met_the_token_limit_is_a_truncated_reply():
    assert read_response(400, {"error": {"message": LIMIT}}).truncated


@pytest.mark.parametrize("code", ["tool_use_failed", "json_validate_failed"])
def test_a_generation_that_the_provider_could_not_parse_is_kept_whatever_it_speaks_of(code):
    text = "<function=plan> a rate limit of one move per day"
    error = {"message": "Please adjust your prompt.", "code": code, "failed_generation": text}
    assert read_response(400, {"error": error}) == Reply(text, finish_reason="malformed")


@pytest.mark.parametrize(
    ("read", "cached", "is_cut"),
    [
        (3000, None, False),
        (1000, None, True),
        (2048, None, True),  # a context's size, and fewer than the words
        (4096, None, False),
        (100, 2900, False),  # the cached ones are counted apart
        (1, None, False),
        (None, None, False),
    ],
)
def test_a_prompt_is_cut_if_the_count_of_its_tokens_cannot_be_that_of_all_of_it(
    read, cached, is_cut
):
    asked = [{"role": "user", "content": "word " * 2500}], Reply("", read, cached_tokens=cached)
    if is_cut:
        with pytest.raises(ContextFull, match="raise its context size"):
            check_prompt_was_read(*asked)
    else:
        assert check_prompt_was_read(*asked) is None
