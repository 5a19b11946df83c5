"""The main journeys in Firefox, which Playwright cannot drive as Debian builds it."""

import pytest
from selenium import webdriver
from selenium.common.exceptions import WebDriverException
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait

from tests.harness.deployments import submit
from tests.harness.processes import DEADLINE
from tests.prerequisites import program
from tests.web.test_finding import FROM_THE_LEFT, MIXED_DIRECTIONS
from tests.web.test_journeys import HYP, REF

_BACKGROUND = """app.normandy.enabled browser.region.update.enabled browser.safebrowsing.malware.enabled
    browser.safebrowsing.phishing.enabled datareporting.healthreport.uploadEnabled
    datareporting.policy.dataSubmissionEnabled dom.push.connection.enabled extensions.update.enabled
    media.gmp-manager.updateEnabled network.captive-portal-service.enabled
    network.connectivity-service.enabled toolkit.telemetry.enabled toolkit.telemetry.unified"""
# Firefox looks up no name, and does not update itself, report or probe the network.
_OFFLINE = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "app.update.disabledForTesting": True,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    **dict.fromkeys(_BACKGROUND.split(), False),
}


class Firefox:
    def __init__(self, driver, url, api):
        self.driver, self.url, self.api = driver, url, api
        self._wait = WebDriverWait(driver, DEADLINE, 0.1, [WebDriverException])

    def open(self, path):
        self.driver.get(self.url + path)

    def find(self, selector):
        return self._wait.until(lambda driver: driver.find_element(By.CSS_SELECTOR, selector))

    def see(self, selector, text):
        def holds(driver):
            found = driver.find_elements(By.CSS_SELECTOR, selector)
            return any(text in (each.get_property("value") or each.text) for each in found)

        self._wait.until(holds, f"{selector} does not show {text!r}")

    def click(self, text):
        path = f"//main//*[self::a or self::button][normalize-space() = '{text}']"
        self._wait.until(lambda driver: driver.find_element(By.XPATH, path).click() or True)


@pytest.fixture(scope="module")
def firefox(embedded):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("--headless")
    for name, value in _OFFLINE.items():
        options.set_preference(name, value)
    embedded.client().post("/v1/teams", json={"name": "firefox"}).raise_for_status()
    key = embedded.client().post("/v1/keys", json={"team": "firefox"}).json()["key"]
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        browser = Firefox(driver, embedded.url, embedded.client(key))
        browser.open("/")
        browser.find("#key").send_keys(key)
        browser.click("Sign in")
        browser.see("h1", "Score a transcript")
        yield browser


def test_a_refused_file_is_mended_and_back_brings_the_form(firefox, tmp_path):
    (reference := tmp_path / "ref.txt").write_text("u1 a\nu1 b\n")
    firefox.open("/")
    firefox.find("#reference-files").send_keys(str(reference))
    firefox.find("#hypothesis").send_keys(HYP)
    firefox.find("#language").send_keys("English")
    firefox.click("Score")
    firefox.see("#refusal-reference", "u1")
    reference.write_text(REF)
    firefox.click("Score")
    firefox.see("#alerts", "Choose it again")
    firefox.find("#reference-files").send_keys(str(reference))
    firefox.click("Score")
    firefox.see("#rate", "18.18%")
    firefox.driver.back()
    firefox.see("#language", "English")
    firefox.see("#hypothesis", HYP)


def test_two_systems_are_compared_gated_and_ranked(firefox, tmp_path):
    (reference := tmp_path / "ref.txt").write_text(REF)
    firefox.open("/datasets")
    firefox.find("#name").send_keys("pets")
    firefox.find("#reference-files").send_keys(str(reference))
    firefox.click("Add dataset")
    firefox.click("Score a system")
    firefox.find("#hypothesis").send_keys(HYP)
    firefox.click("Add a hypothesis to compare")
    firefox.find("#hypothesis_2").send_keys(REF)
    firefox.click("Score")
    firefox.see("#verdict", "fell from 18.18% to 0.00%")
    firefox.see(".slip", "the")
    firefox.click("Hypothesis 1")
    firefox.click("Gate")
    firefox.find("#max_error_rate").send_keys("10%", Keys.ENTER)
    firefox.see("h2", "It fails")
    firefox.click("firefox/pets@1")
    firefox.see("tbody tr:first-child", "Hypothesis 2")
    firefox.open("/history?team=firefox&name=hypothesis")
    for row in (1, 2):
        firefox.find(f"tbody tr:nth-child({row}) input").click()
    firefox.click("Compare")
    firefox.see("h1", "Hypothesis 2 against Hypothesis 1")


def test_alignments_keep_their_order_and_the_keys_move_through_them(firefox):
    def show(reference, hypothesis, **options):
        body = {
            "reference": reference,
            "hypothesis": hypothesis,
            "options": options | {"normalizer": "standard"},
        }
        firefox.open(f"/jobs/{submit(firefox.api, 60, **body)['id']}")

    for reference, hypothesis, unit, expected in MIXED_DIRECTIONS:
        show(reference, hypothesis, unit=unit)
        line = firefox.find(".aligned")
        assert firefox.driver.execute_script(f"return ({FROM_THE_LEFT})(arguments[0])", line) == expected
    show("a b c d " * 500, "a b c d " * 400 + "a x c d " * 100)
    firefox.find("body").send_keys("nn")
    firefox.see("output", "Error 2 of 100")
