"""A headless browser, for the HTML pages: Chromium, or Firefox if GECKODRIVER names its driver."""

import json
import os
import shutil
import tempfile
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.common.by import By
from selenium.webdriver.firefox.service import Service as FirefoxService

GECKODRIVER = os.environ.get("GECKODRIVER")
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
    --disable-component-update --disable-sync --disable-dev-shm-usage
    --disable-smooth-scrolling""".split()


class Browser:
    def open(self, path, fragment="", size=(1400, 1000)):
        """As in a new tab, with nothing stored."""
        if self.driver.current_url.startswith("file:"):
            self.run("localStorage.clear()")
        self.driver.get("about:blank")
        self.resize(*size)
        self.requests()
        self.driver.get(Path(path).resolve().as_uri() + fragment)

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def find(self, selector, containing=""):
        """The first such element."""
        elements = self.driver.find_elements(By.CSS_SELECTOR, selector)
        return elements[[containing in text for text in self.texts(selector)].index(True)]

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return "\n".join(self.texts(selector))

    def cells(self, selector):
        """The texts of the children of each such element."""
        script = """return [...document.querySelectorAll(arguments[0])]
            .map(row => [...row.children].map(cell => cell.textContent))"""
        return self.run(script, selector)

    def press(self, *keys):
        self.driver.switch_to.active_element.send_keys(*keys)

    def drag(self, selector, start, end):
        """Between two fractions of an element's width."""
        element = self.find(selector)
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        width = element.size["width"]
        actions = webdriver.ActionChains(self.driver, duration=0)
        actions.move_to_element_with_offset(element, round((start - 0.5) * width), 0)
        actions.click_and_hold().move_by_offset(round((end - start) * width), 0).release().perform()


class Chromium(Browser):
    def __init__(self):
        options = webdriver.ChromeOptions()
        options.binary_location = shutil.which("chromium")
        for flag in FLAGS + (["--no-sandbox"] if os.geteuid() == 0 else []):
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        service = ChromeService(shutil.which("chromedriver"))
        self.driver = webdriver.Chrome(service=service, options=options)

    def resize(self, width, height):
        screen = dict(width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def console(self):
        """The messages since the last call."""
        return [entry["message"] for entry in self.driver.get_log("browser")]

    def requests(self):
        """The addresses asked for since the last call."""
        events = [json.loads(e["message"])["message"] for e in self.driver.get_log("performance")]
        sent = [event for event in events if event["method"] == "Network.requestWillBeSent"]
        return {event["params"]["request"]["url"] for event in sent}


class Firefox(Browser):
    def __init__(self):
        options = webdriver.FirefoxOptions()
        options.binary_location = shutil.which("firefox-esr")
        options.add_argument("-headless")
        options.set_preference("general.smoothScroll", False)
        self.log = tempfile.NamedTemporaryFile("r")
        service = FirefoxService(GECKODRIVER, log_path=self.log.name)
        self.driver = webdriver.Firefox(service=service, options=options)

    def resize(self, width, height):
        frame = self.run("return [outerWidth - innerWidth, outerHeight - innerHeight]")
        self.driver.set_window_size(width + frame[0], height + frame[1])

    def console(self):
        """The errors of pages since the last call."""
        return [line for line in self.log if "JavaScript error: file:" in line]

    def requests(self):
        """Its driver does not tell them."""
        return set()
