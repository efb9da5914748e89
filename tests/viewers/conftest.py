"""These tests need what scripts/install-viewers installs. scripts/test-firefox runs the pages' in that browser."""
import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service as ChromeService
from selenium.webdriver.firefox.service import Service as FirefoxService
from support.exports import export
from support.page import Page

IS_FIREFOX = os.environ.get("REPERF_BROWSER") == "firefox"
WINDOW = (1400, 1200)
NARROWEST_WINDOW = 500
OFFLINE = ["--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-sync",
           "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def start_chromium():
    options = webdriver.ChromeOptions()
    sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []
    for argument in ["--headless", "--disable-gpu", "--window-size=%d,%d" % WINDOW, *OFFLINE, *sandbox]:
        options.add_argument(argument)
    return webdriver.Chrome(service=ChromeService(shutil.which("chromedriver")), options=options)


def start_firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = os.environ["FIREFOX"]
    for argument in ["--headless", f"--width={WINDOW[0]}", f"--height={WINDOW[1]}"]:
        options.add_argument(argument)
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(service=FirefoxService(shutil.which("geckodriver"), log_path=os.devnull), options=options)


@pytest.fixture(scope="session")
def driver():
    with start_firefox() if IS_FIREFOX else start_chromium() as started:
        yield started


@pytest.fixture
def browser(driver):
    """A test fails if its page logs an error, tries to load anything or runs a hostile name."""
    yield driver
    assert IS_FIREFOX or driver.get_log("browser") == []
    assert not driver.execute_script("return window.ran")


@pytest.fixture
def show(browser, tmp_path):
    return lambda name, *args: Page(browser, export(tmp_path / name, *args))


@pytest.fixture
def emulate(browser):
    """Makes the browser pass for another screen or system theme."""
    def change(width=0, height=0, scheme=""):
        browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                {"width": width, "height": height, "deviceScaleFactor": 1,
                                 "mobile": 0 < width < NARROWEST_WINDOW})
        browser.execute_cdp_cmd("Emulation.setEmulatedMedia",
                                {"features": [{"name": "prefers-color-scheme", "value": scheme}]})

    def resize(width=0, height=0, scheme=""):
        if scheme or width < NARROWEST_WINDOW:
            pytest.skip("only Chromium's driver emulates phones and system themes")
        browser.set_window_size(width, height)

    if IS_FIREFOX:
        yield resize
        resize(*WINDOW)
    else:
        yield change
        change()
        browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
