"""The main journeys again, in Firefox."""

import pytest

from tests.web import test_finding, test_journeys, test_score_form
from tests.web.browsers import firefox


@pytest.fixture(scope="module")
def browser(playwright):
    with firefox(playwright) as running:
        yield running


test_pasted_text = test_journeys.test_scoring_pasted_text
test_two_systems = test_journeys.test_the_example_with_two_systems_leads_to_their_comparison
test_a_leaderboard = test_journeys.test_a_dataset_gets_a_leaderboard_from_several_hypotheses
test_the_history = test_journeys.test_filtering_the_history_and_comparing_two_jobs
test_a_mended_file = test_score_form.test_a_file_that_was_mended_on_disk_is_chosen_again
test_back = test_score_form.test_back_brings_the_same_form_also_after_a_refusal
test_both_directions = test_finding.test_errors_keep_their_place_in_text_of_both_directions
test_a_long_call = test_finding.test_a_link_from_errors_shows_its_errors_in_a_long_call
